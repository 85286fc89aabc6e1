#include <fmt/core.h>

#include <algorithm>

#include "engine/core/target.hpp"
#include "sim/cluster/wire/transaction.hpp"
#include "sim/faults/injection.hpp"

namespace tarry::sim {
namespace {

/// Fails Produce requests on the wire, and attempts at the other targets.
class FailingSink final : public Layer {
 public:
  explicit FailingSink(Injection& injection)
      : injection_{&injection},
        fault_{&injection.fault},
        random_{Simulation::current().random(fmt::format("sink-fail {}", injection.fault.at.count()))} {}

  wire::Reply handle(Connection& connection, const wire::Request& request) override {
    if (connection.client().host->instance == 0 || has_healed()) return pass(connection, request);
    if (request.api == wire::Api::end_txn) return end_transaction(connection, request);
    if (request.api != wire::Api::produce) return pass(connection, request);
    const auto produce = wire::Produce::decode(request);
    const Route* route = injection_->world.ledger.route_of({connection.client(), request.client_id}, produce);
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
      return wire::ProduceReply{fault_->over ? wire::Error::message_too_large : wire::Error::invalid_record}
          .encode(produce);
    }
    if (produce.topic != route->dead_letter)
      injection_->line().effects.stalls_partitions.insert(produce.partition);
    return wire::ProduceReply{wire::Error::not_enough_replicas}.encode(produce);
  }

  const Fault* call(const Route& route, const core::Record& record) {
    return !has_healed() && strikes(route, route.to, std::span{&record, 1}, core::content_size(record))
               ? fault_
               : nullptr;
  }

 private:
  /// A transaction's records are accepted when it commits, so that answer can be lost too.
  wire::Reply end_transaction(Connection& connection, const wire::Request& request) {
    wire::Reply reply = pass(connection, request);
    if (fault_->mode != SinkFailure::ack_lost) return reply;
    for (const Route& route : injection_->world.scenario->config.routes) {
      const bool its_own = wire::TransactionRequest::decode(request).id.starts_with(route.group + '.');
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
    for (const Route& other : injection_->world.scenario->config.routes) {
      for (const std::string& topic : topics_of(other)) {
        if (&other == &route || (topic != route.from && std::ranges::count(topics_of(route), topic) > 0))
          injection_->line().effects.stalls_routes.insert(other.name);
      }
    }
  }

  [[nodiscard]] bool has_healed() const { return Simulation::current().now() >= fault_->end(); }

  bool strikes(const Route& route, std::string_view target, std::span<const core::Record> records,
               std::size_t bytes) {
    const bool aimed = (fault_->route.empty() || fault_->route == route.name) &&
                       target == (fault_->topic.empty() ? route.to : fault_->topic) &&
                       (!fault_->key || std::ranges::count(records, fault_->key, &core::Record::key) > 0) &&
                       (!fault_->over || bytes > *fault_->over);
    const bool struck = aimed && random_.chance(fault_->probability);
    injection_->took_effect |= struck;
    // Kafka answers a connection's requests in turn, so whatever shares it goes unanswered too.
    const bool unanswered = fault_->mode == SinkFailure::timeout || fault_->mode == SinkFailure::ack_lost;
    // RabbitMQ's connection is shared too, but only a lost answer ends it.
    const bool shares_its_fate =
        has_kafka_target(route) || target != route.to
            ? unanswered
            : target_of(route) == Target::amqp && fault_->mode == SinkFailure::ack_lost;
    if (struck && shares_its_fate) injection_->line().effects.hits_any_key = true;
    if (struck && target == route.store) {
      injection_->line().effects.storeless_routes.insert(route.name);
      // Sends that share the transaction stall with it.
      if (route.guarantee == Guarantee::exactly_once) injection_->line().effects.cuts_off_kafka = true;
    }
    if (struck && route.guarantee == Guarantee::exactly_once && fault_->mode != SinkFailure::reject)
      stall_all_beside(route);
    return struck;
  }

  Injection* injection_;
  const Fault* fault_;
  Random random_;
};

}  // namespace

void inject_sink_fail(Injection& injection) {
  const Fault& fault = injection.fault;
  const std::vector<Route>& routes = injection.world.scenario->config.routes;
  props::Fault& line = injection.line();
  line.until = fault.end();
  line.key = fault.key;
  line.effects.leaves_unanswered = fault.mode == SinkFailure::timeout || fault.mode == SinkFailure::ack_lost;
  line.effects.fails_sends = fault.topic.empty() || std::ranges::any_of(routes, [&](const Route& route) {
                               return std::ranges::count(target_topics(route), fault.topic) > 0;
                             });
  line.effects.refuses = fault.mode == SinkFailure::reject;

  auto sink = std::make_unique<FailingSink>(injection);
  injection.world.receivers.add(std::bind_front(&FailingSink::call, sink.get()));
  injection.world.cluster.intercept(std::move(sink));
}

}  // namespace tarry::sim
