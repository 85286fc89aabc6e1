// The fault "sink-fail" makes sends fail. Its keys can narrow it to a route, a topic, a record key or a size.

#include <fmt/core.h>

#include <algorithm>

#include "sim/faults/active_fault.hpp"
#include "sim/faults/simulated_testbed.hpp"
#include "sim/protocol/transaction.hpp"
#include "sim/recorder/failed_attempt.hpp"

namespace tarry::sim {
namespace {

/// The bytes of a batch of one record, beside the record's own.
constexpr std::size_t batch_overhead = 70;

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
    const std::vector<Record> records = produce.batch.records(0);
    if (route == nullptr || !decide_to_fail(*route, produce.topic, records, produce.batch.bytes.size()))
      return pass(connection, request);

    props::AttemptFailed event = failed_write(*route, produce.topic, connection);
    if (produce.batch.producer_id >= 0) event.sequence_partition = produce.partition;
    for (const Record& record : records) {
      if (const auto id = testbed_->recorder().id_of_sent({connection.client(), request.client_id},
                                                          produce.topic, record))
        (could_fail_alone(record, records.size()) ? event.ids : event.bystanders).push_back(*id);
    }
    if (plan_->mode == SinkFailure::timeout) hang(connection, std::move(event));
    testbed_->add_event(std::move(event));
    if (plan_->mode == SinkFailure::ack_lost) {
      pass(connection, request);
      throw HangUp{};
    }
    if (plan_->mode == SinkFailure::reject) {
      const auto error = plan_->over ? protocol::Error::message_too_large : protocol::Error::invalid_record;
      return protocol::ProduceReply{error}.encode(produce);
    }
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
      const std::string& topic = counts_as_target ? route.to : route.store;
      if (!decide_to_fail(route, topic, {}, 0)) continue;
      testbed_->add_event(failed_write(route, topic, connection));
      throw HangUp{};
    }
    return reply;
  }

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
    using enum props::AttemptFailed::Destination;
    props::AttemptFailed event = failed_attempt(*plan_, route, connection.client());
    if (topic == route.dead_letter) event.destination = dead_letter;
    if (topic == route.store) event.destination = store;
    // Kafka answers a connection's requests in order, so the other sends on the connection go unanswered too.
    event.breaks_connection = withholds_answer(plan_->mode);
    return event;
  }

  [[nodiscard]] bool could_fail_alone(const Record& record, std::size_t records_in_batch) const {
    return (!plan_->key || record.key == plan_->key) &&
           (!plan_->over || records_in_batch == 1 || record.size() + batch_overhead > *plan_->over);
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
  testbed.cluster().intercept(std::move(sink));
}

}  // namespace tarry::sim
