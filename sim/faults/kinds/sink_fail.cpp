// The fault "sink-fail" makes sends fail. Its keys can narrow it to a route, a topic, a record key or a size.

#include <fmt/core.h>

#include <algorithm>

#include "sim/faults/active_fault.hpp"
#include "sim/faults/simulated_testbed.hpp"
#include "sim/recorder/failed_attempt.hpp"

namespace tarry::sim {
namespace {

/// Whether the sender gets no answer, and so cannot tell if the target accepted its record.
bool withholds_answer(SinkFailure mode) {
  return mode == SinkFailure::timeout || mode == SinkFailure::ack_lost;
}

/// Fails sends to Kafka as a fault hook of the cluster, and sends to the other targets as one of the
/// receivers. It stays installed after the fault has healed, and then lets everything pass.
class FailingSink final : public FaultHook {
 public:
  FailingSink(ActiveFault& fault, SimulatedTestbed& testbed)
      : fault_{&fault},
        plan_{&fault.plan()},
        testbed_{&testbed},
        random_{Simulation::current().random(fmt::format("sink-fail {}", plan_->at.count()))} {}

  Error before_append(Connection& connection, const ProducedBatch& batch) override {
    const ClientInfo& client = connection.caller().client;
    if (client.instance() == 0 || has_healed()) return Error::none;
    // A served scenario may have no routes. Each topic is then as good as a target.
    const Route any_route{.to = batch.topic};
    const Route* route = routes().empty() ? &any_route : testbed_->recorder().route_of(client, batch);
    if (route == nullptr || !decide_to_fail(*route, batch.topic, batch.records, batch.bytes))
      return Error::none;

    props::AttemptFailed event = failed_write(*route, batch.topic, connection);
    testbed_->recorder().name_records(event, client, batch, [&](const Record& record) {
      return (!plan_->key || record.key == plan_->key) &&
             (!plan_->over || could_exceed_alone(record, batch, *plan_->over));
    });
    if (plan_->mode == SinkFailure::timeout) hang(connection, std::move(event));
    testbed_->add_event(std::move(event));
    if (plan_->mode == SinkFailure::ack_lost) {
      connection.drop_response();
      return Error::none;
    }
    if (plan_->mode == SinkFailure::reject)
      return plan_->over ? Error::message_too_large : Error::invalid_record;
    return Error::not_enough_replicas;
  }

  /// A transaction's records are accepted when it commits, so the answer to the commit can be lost too.
  Error after_end_transaction(Connection& connection, std::string_view transactional_id) override {
    if (connection.caller().client.instance() == 0 || has_healed() || plan_->mode != SinkFailure::ack_lost)
      return Error::none;
    for (const Route& route : routes()) {
      if (!transactional_id.starts_with(route.group + '.')) continue;
      // Only an exactly-once route has its target in its transactions. A schedule route has its store there.
      const bool aims_at_store = !route.store.empty() && plan_->topic == route.store;
      const bool counts_as_target = route.guarantee == Guarantee::exactly_once && !aims_at_store;
      const std::string& topic = counts_as_target ? route.to : route.store;
      if (!decide_to_fail(route, topic, {}, 0)) continue;
      testbed_->add_event(failed_write(route, topic, connection));
      throw HangUp{};
    }
    return Error::none;
  }

  /// Returns the fault if it fails this send to a receiver, or else null.
  const Fault* on_receiver_send(const Route& route, const Record& record) {
    return !has_healed() && decide_to_fail(route, route.to, std::span{&record, 1}, record.size()) ? plan_
                                                                                                  : nullptr;
  }

 private:
  bool decide_to_fail(const Route& route, std::string_view target, std::span<const Record> records,
                      std::size_t bytes) {
    const bool matches = (plan_->route.empty() || plan_->route == route.name) &&
                         target == (plan_->topic.empty() ? route.to : plan_->topic) &&
                         (!plan_->key || std::ranges::count(records, plan_->key, &Record::key) > 0) &&
                         (!plan_->over || bytes > *plan_->over);
    if (!matches || !random_.chance(plan_->probability)) return false;
    fault_->took_effect = true;
    return true;
  }

  [[nodiscard]] props::AttemptFailed failed_write(const Route& route, std::string_view topic,
                                                  const Connection& connection) const {
    props::AttemptFailed event = failed_attempt(*plan_, route, *connection.caller().client.process);
    event.destination = destination_of(route, topic);
    // Kafka answers a connection's requests in order, so the other sends on the connection go unanswered too.
    event.breaks_connection = withholds_answer(plan_->mode);
    return event;
  }

  [[noreturn]] void hang(Connection& connection, props::AttemptFailed event) {
    event.until = never;
    const std::function<void()> end = testbed_->begin(std::move(event));
    connection.await_close();
    end();
    throw HangUp{};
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
  props::Fault& event = fault.event();
  event.until = plan.end();  // Without a `for`, this fault never heals.
  event.key = plan.key;

  auto sink = std::make_unique<FailingSink>(fault, testbed);
  testbed.receivers().add_fault_hook(std::bind_front(&FailingSink::on_receiver_send, sink.get()));
  testbed.cluster().add_hook(std::move(sink));
}

}  // namespace tarry::sim
