// The fault "sink-fail" makes sends fail. Its keys can narrow it to a route, a topic, a record key or a size.

#include <fmt/core.h>

#include <algorithm>

#include "sim/faults/active_fault.hpp"
#include "sim/faults/simulated_testbed.hpp"
#include "sim/protocol/transaction.hpp"
#include "sim/scenario/route_targets.hpp"

namespace tarry::sim {
namespace {

/// Whether the sender gets no answer, and so cannot tell if the target accepted its record.
bool withholds_answer(SinkFailure mode) {
  return mode == SinkFailure::timeout || mode == SinkFailure::ack_lost;
}

/// Fails sends to Kafka as an interceptor, and sends to the other targets as a fault hook of the receivers.
/// It stays installed after the fault has healed, and then lets everything pass.
class FailingSink final : public Interceptor {
 public:
  FailingSink(ActiveFault& fault, SimulatedTestbed& testbed)
      : fault_{&fault},
        plan_{&fault.plan()},
        testbed_{&testbed},
        random_{Simulation::current().random(fmt::format("sink-fail {}", plan_->at.count()))} {}

  protocol::Reply handle(Connection& connection, const protocol::Request& request) override {
    if (connection.client().host->instance == 0 || has_healed()) return pass(connection, request);
    if (request.api == protocol::Api::end_txn) return handle_end_transaction(connection, request);
    if (request.api == protocol::Api::produce) return handle_produce(connection, request);
    return pass(connection, request);
  }

  /// Returns the fault if it fails this send to a receiver, or else null.
  const Fault* on_receiver_send(const Route& route, const Record& record) {
    return !has_healed() && decide_to_fail(route, route.to, std::span{&record, 1}, record.size()) ? plan_
                                                                                                  : nullptr;
  }

 private:
  protocol::Reply handle_produce(Connection& connection, const protocol::Request& request) {
    const auto produce = protocol::Produce::decode(request);
    const Route* route = testbed_->recorder().route_of({connection.client(), request.client_id}, produce);
    if (route == nullptr ||
        !decide_to_fail(*route, produce.topic, produce.batch.records(0), produce.batch.bytes.size())) {
      return pass(connection, request);
    }
    if (plan_->mode == SinkFailure::timeout) connection.hang();
    if (plan_->mode == SinkFailure::ack_lost) {
      pass(connection, request);
      throw HangUp{};
    }
    if (plan_->mode == SinkFailure::reject) {
      const auto error = plan_->over ? protocol::Error::message_too_large : protocol::Error::invalid_record;
      return protocol::ProduceReply{error}.encode(produce);
    }
    if (produce.topic != route->dead_letter) fault_->effects().stalls_partitions.insert(produce.partition);
    return protocol::ProduceReply{protocol::Error::not_enough_replicas}.encode(produce);
  }

  /// A transaction's records are accepted when it commits, so the answer to the commit can be lost too.
  protocol::Reply handle_end_transaction(Connection& connection, const protocol::Request& request) {
    protocol::Reply reply = pass(connection, request);
    if (plan_->mode != SinkFailure::ack_lost) return reply;
    for (const Route& route : routes()) {
      if (!protocol::TransactionRequest::decode(request).transactional_id.starts_with(route.group + '.'))
        continue;
      // Only an exactly-once route has its target in its transactions. A schedule route has its store there.
      const bool aims_at_store = !route.store.empty() && plan_->topic == route.store;
      const bool counts_as_target = route.guarantee == Guarantee::exactly_once && !aims_at_store;
      if (decide_to_fail(route, counts_as_target ? route.to : route.store, {}, 0)) throw HangUp{};
    }
    return reply;
  }

  /// Decides whether the fault fails this send. If so, it also notes the effects of that failure.
  bool decide_to_fail(const Route& route, std::string_view target, std::span<const Record> records,
                      std::size_t bytes) {
    const bool matches = (plan_->route.empty() || plan_->route == route.name) &&
                         target == (plan_->topic.empty() ? route.to : plan_->topic) &&
                         (!plan_->key || std::ranges::count(records, plan_->key, &Record::key) > 0) &&
                         (!plan_->over || bytes > *plan_->over);
    if (!matches || !random_.chance(plan_->probability)) return false;
    fault_->took_effect = true;
    note_effects(route, target);
    return true;
  }

  void note_effects(const Route& route, std::string_view target) {
    // Kafka answers a connection's requests in order, so the other sends on the connection go unanswered too.
    // RabbitMQ's connection is also shared, but only a lost answer closes it.
    const bool fails_other_sends =
        targets_kafka(route) || target != route.to
            ? withholds_answer(plan_->mode)
            : target_kind(route) == TargetKind::amqp && plan_->mode == SinkFailure::ack_lost;
    if (fails_other_sends) fault_->effects().affects_all_keys = true;

    const bool exactly_once = route.guarantee == Guarantee::exactly_once;
    if (target == route.store) {
      fault_->effects().routes_without_store.insert(route.name);
      // The route's sends are in the same transaction as its store writes, so they stall too.
      if (exactly_once) fault_->effects().cuts_off_kafka = true;
    }
    if (exactly_once && plan_->mode != SinkFailure::reject) note_open_transaction(route);
  }

  /// The failure keeps the route's transaction open. Readers stop at an open transaction, so it stalls every
  /// route that uses a topic to which this route writes.
  void note_open_transaction(const Route& route) {
    for (const Route& other : routes()) {
      for (const std::string& topic : route_topics(other)) {
        if (&other == &route || (topic != route.from && std::ranges::count(route_topics(route), topic) > 0)) {
          fault_->effects().stalls_routes.insert(other.name);
        }
      }
    }
  }

  [[nodiscard]] bool has_healed() const { return testbed_->now() >= plan_->end(); }
  [[nodiscard]] const std::vector<Route>& routes() const { return testbed_->scenario().config.routes; }

  ActiveFault* fault_;
  const Fault* plan_;
  SimulatedTestbed* testbed_;
  Random random_;
};

}  // namespace

void inject_sink_fail(ActiveFault& fault, SimulatedTestbed& testbed) {
  const Fault& plan = fault.plan();
  const auto delivers_to_topic = [&](const Route& route) {
    return std::ranges::count(delivery_topics(route), plan.topic) > 0;
  };
  props::Fault& event = fault.event();
  event.until = plan.end();  // Without a `for`, this fault never heals.
  event.key = plan.key;
  event.effects.may_lose_acks = withholds_answer(plan.mode);
  event.effects.fails_sends =
      plan.topic.empty() || std::ranges::any_of(testbed.scenario().config.routes, delivers_to_topic);
  event.effects.refuses_permanently = plan.mode == SinkFailure::reject;

  auto sink = std::make_unique<FailingSink>(fault, testbed);
  testbed.receivers().add_fault_hook(std::bind_front(&FailingSink::on_receiver_send, sink.get()));
  testbed.cluster().intercept(std::move(sink));
}

}  // namespace tarry::sim
