// A recipe that forwards each record of a poll and then commits them all. If a send fails, the consumer seeks
// back to that record and polls again.

#include <thread>
#include <vector>

#include "sim/subjects/recipes/clients.hpp"
#include "sim/subjects/recipes/recipes.hpp"

namespace tarry::recipes {
namespace {

using namespace std::chrono;

constexpr std::size_t max_poll_records = 500;
constexpr Duration give_up_after = 30s;
constexpr auto never_failed = steady_clock::time_point::max();

std::vector<Message> poll(Consumer& consumer) {
  std::vector<Message> records;
  while (records.size() < max_poll_records) {
    Message message = consumer.poll(records.empty() ? 100ms : 0ms);
    if (!message) break;
    records.push_back(std::move(message));
  }
  return records;
}

/// Forwards each record when it is due. Stops at the first record whose send fails and returns it, or else
/// null.
const rd_kafka_message_t* forward_all(Producer& producer, const std::vector<Message>& records,
                                      Duration delay) {
  for (const Message& record : records) {
    std::this_thread::sleep_until(timestamp_of(*record) + delay);
    if (!producer.forward(*record)) return record.get();
  }
  return nullptr;
}

}  // namespace

void seek_retry(const Properties& properties, const Route& route, const std::stop_token& stop) {
  Producer producer{properties, route};
  Consumer consumer{properties, route, "earliest"};
  auto failing_since = never_failed;
  while (!stop.stop_requested()) {
    const std::vector<Message> records = poll(consumer);
    if (records.empty()) continue;
    const auto started = steady_clock::now();
    const rd_kafka_message_t* failed = forward_all(producer, records, route.delay);
    if (failed != nullptr && failing_since == never_failed) failing_since = started;
    // Flaw: after `give_up_after`, the records of the poll are committed without being delivered.
    if (failed == nullptr || steady_clock::now() - failing_since > give_up_after) {
      consumer.commit_polled();
      failing_since = never_failed;
    } else if (failed->offset > 0) {  // Flaw: 0 is taken to mean that there is no offset.
      consumer.seek(*failed);         // Flaw: the poll's other partitions are not rewound.
    }
  }
}

}  // namespace tarry::recipes
