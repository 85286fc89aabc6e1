// Forwards exactly once: a batch and its offsets are written in one transaction.

#include <algorithm>
#include <future>
#include <optional>

#include "sim/subjects/reference/consumer.hpp"
#include "sim/subjects/reference/producer.hpp"
#include "sim/subjects/reference/reference.hpp"

namespace tarry::reference {
namespace {

constexpr std::size_t batch_size = 100;
/// A dead instance's open transaction holds up the target's readers for this long.
constexpr int timeout_ms = 10'000;

bool succeeded(rd_kafka_error_t* error) {
  if (error == nullptr) return true;
  rd_kafka_error_destroy(error);
  return false;
}

/// A member id is unique, so instances never fence each other. The group refuses a zombie's offsets instead.
Properties transactional_properties(const Properties& properties, const Route& route,
                                    const Consumer& consumer) {
  const bool forgets_brokers = rd_kafka_version() >= 0x020a0000;  // Since 2.10.
  return shared::with_overrides(properties,
                                {{"transactional.id", route.group + '.' + consumer.member_id()},
                                 {"transaction.timeout.ms", std::to_string(timeout_ms)},
                                 // Any new connection ends a wait for a coordinator that has left.
                                 {"enable.sparse.connections", forgets_brokers ? "false" : "true"}});
}

bool send_offsets(Producer& producer, const Consumer& consumer, const Batch& batch,
                  const std::string& brokers) {
  rd_kafka_consumer_group_metadata_t* membership = rd_kafka_consumer_group_metadata(consumer.client());
  std::future<bool> sent = std::async(std::launch::async, [&] {
    return succeeded(rd_kafka_send_offsets_to_transaction(
        producer.client(), consumer.offsets_after(batch).get(), membership, timeout_ms));
  });
  // librdkafka caches the group's coordinator. If that leaves the cluster, only a new connection ends the
  // wait.
  while (sent.wait_for(std::chrono::seconds{1}) == std::future_status::timeout)
    rd_kafka_brokers_add(producer.client(), brokers.c_str());
  rd_kafka_consumer_group_metadata_destroy(membership);
  return sent.get();
}

bool forward_in_transaction(Producer& producer, const Consumer& consumer, const Batch& batch,
                            const std::string& brokers) {
  const auto send = [&](const Message& record) { return producer.try_send(*record); };
  return succeeded(rd_kafka_begin_transaction(producer.client())) && std::ranges::all_of(batch, send) &&
         send_offsets(producer, consumer, batch, brokers) &&
         succeeded(rd_kafka_commit_transaction(producer.client(), timeout_ms));
}

void forward_until_failure(const Properties& properties, const Route& route, const std::stop_token& stop) {
  Consumer consumer{properties, route};
  std::optional<Producer> producer;  // Made once the consumer has joined, and so has a member id.
  while (!stop.stop_requested()) {
    const Batch batch = consumer.poll_due(batch_size);
    if (batch.empty()) continue;
    if (!producer) {
      producer.emplace(transactional_properties(properties, route, consumer), route);
      if (!succeeded(rd_kafka_init_transactions(producer->client(), timeout_ms))) return;
    }
    if (!forward_in_transaction(*producer, consumer, batch, properties.at("bootstrap.servers"))) {
      succeeded(rd_kafka_abort_transaction(producer->client(), timeout_ms));  // Or else it times out.
      return;
    }
    // If the commit was retried, its first request may yet arrive, and would end the next transaction early.
    if (producer->take_end_txn_count() > 1) return;
  }
}

}  // namespace

void transactional(const Properties& properties, const Route& route, const std::stop_token& stop) {
  // One remedy serves for every failure, even a commit whose result is unknown. A new consumer waits until
  // the transaction has ended, and then reads from the offsets that were really committed.
  while (!stop.stop_requested()) forward_until_failure(properties, route, stop);
}

}  // namespace tarry::reference
