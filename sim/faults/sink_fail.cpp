#include <fmt/core.h>

#include <algorithm>

#include "sim/faults/active_fault.hpp"
#include "sim/protocol/transaction.hpp"
#include "sim/scenario/route_targets.hpp"

namespace tarry::sim {
namespace {

/// Fails Produce requests on the wire, and attempts at the other targets.
class FailingSink final : public Interceptor {
 public:
  explicit FailingSink(ActiveFault& active_fault)
      : active_fault_{&active_fault},
        fault_{&active_fault.fault},
        random_{Simulation::current().random(fmt::format("sink-fail {}", active_fault.fault.at.count()))} {}

  protocol::Reply handle(Connection& connection, const protocol::Request& request) override {
    if (connection.client().host->instance == 0 || has_healed()) return pass(connection, request);
    if (request.api == protocol::Api::end_txn) return end_transaction(connection, request);
    if (request.api != protocol::Api::produce) return pass(connection, request);
    const auto produce = protocol::Produce::decode(request);
    const Route* route =
        active_fault_->testbed.recorder.route_of({connection.client(), request.client_id}, produce);
    if (route == nullptr ||
        !strikes(*route, produce.topic, produce.batch.records(0), produce.batch.bytes.size())) {
      return pass(connection, request);
    }
    if (fault_->mode == SinkFailure::timeout) connection.hang();
    if (fault_->mode == SinkFailure::ack_lost) {
      pass(connection, request);
      throw HangUp{};
    }
    if (fault_->mode == SinkFailure::reject) {
      return protocol::ProduceReply{fault_->over ? protocol::Error::message_too_large
                                                 : protocol::Error::invalid_record}
          .encode(produce);
    }
    if (produce.topic != route->dead_letter)
      active_fault_->line().effects.stalls_partitions.insert(produce.partition);
    return protocol::ProduceReply{protocol::Error::not_enough_replicas}.encode(produce);
  }

  const Fault* call(const Route& route, const Record& record) {
    return !has_healed() && strikes(route, route.to, std::span{&record, 1}, record.size()) ? fault_ : nullptr;
  }

 private:
  /// A transaction's records are accepted when it commits, so that answer can be lost too.
  protocol::Reply end_transaction(Connection& connection, const protocol::Request& request) {
    protocol::Reply reply = pass(connection, request);
    if (fault_->mode != SinkFailure::ack_lost) return reply;
    for (const Route& route : active_fault_->testbed.scenario->config.routes) {
      const bool its_own =
          protocol::TransactionRequest::decode(request).transactional_id.starts_with(route.group + '.');
      const std::string& written =
          route.guarantee == Guarantee::exactly_once && (route.store.empty() || fault_->topic != route.store)
              ? route.to
              : route.store;
      if (its_own && strikes(route, written, {}, 0)) throw HangUp{};
    }
    return reply;
  }

  /// Readers stop at an open transaction, whoever wrote what follows it.
  void stall_all_beside(const Route& route) {
    for (const Route& other : active_fault_->testbed.scenario->config.routes) {
      for (const std::string& topic : route_topics(other)) {
        if (&other == &route || (topic != route.from && std::ranges::count(route_topics(route), topic) > 0))
          active_fault_->line().effects.stalls_routes.insert(other.name);
      }
    }
  }

  [[nodiscard]] bool has_healed() const { return Simulation::current().now() >= fault_->end(); }

  bool strikes(const Route& route, std::string_view target, std::span<const Record> records,
               std::size_t bytes) {
    const bool aimed = (fault_->route.empty() || fault_->route == route.name) &&
                       target == (fault_->topic.empty() ? route.to : fault_->topic) &&
                       (!fault_->key || std::ranges::count(records, fault_->key, &Record::key) > 0) &&
                       (!fault_->over || bytes > *fault_->over);
    const bool struck = aimed && random_.chance(fault_->probability);
    active_fault_->took_effect |= struck;
    // Kafka answers a connection's requests in turn, so whatever shares it goes unanswered too.
    const bool unanswered = fault_->mode == SinkFailure::timeout || fault_->mode == SinkFailure::ack_lost;
    // RabbitMQ's connection is shared too, but only a lost answer ends it.
    const bool shares_its_fate =
        targets_kafka(route) || target != route.to
            ? unanswered
            : target_kind(route) == TargetKind::amqp && fault_->mode == SinkFailure::ack_lost;
    if (struck && shares_its_fate) active_fault_->line().effects.affects_all_keys = true;
    if (struck && target == route.store) {
      active_fault_->line().effects.routes_without_store.insert(route.name);
      // Sends that share the transaction stall with it.
      if (route.guarantee == Guarantee::exactly_once) active_fault_->line().effects.cuts_off_kafka = true;
    }
    if (struck && route.guarantee == Guarantee::exactly_once && fault_->mode != SinkFailure::reject)
      stall_all_beside(route);
    return struck;
  }

  ActiveFault* active_fault_;
  const Fault* fault_;
  Random random_;
};

}  // namespace

void inject_sink_fail(ActiveFault& active_fault) {
  const Fault& fault = active_fault.fault;
  const std::vector<Route>& routes = active_fault.testbed.scenario->config.routes;
  props::Fault& line = active_fault.line();
  line.until = fault.end();
  line.key = fault.key;
  line.effects.may_lose_acks = fault.mode == SinkFailure::timeout || fault.mode == SinkFailure::ack_lost;
  line.effects.fails_sends = fault.topic.empty() || std::ranges::any_of(routes, [&](const Route& route) {
                               return std::ranges::count(delivery_topics(route), fault.topic) > 0;
                             });
  line.effects.refuses_permanently = fault.mode == SinkFailure::reject;

  auto sink = std::make_unique<FailingSink>(active_fault);
  active_fault.testbed.receivers.add_fault_hook(std::bind_front(&FailingSink::call, sink.get()));
  active_fault.testbed.cluster.intercept(std::move(sink));
}

}  // namespace tarry::sim
