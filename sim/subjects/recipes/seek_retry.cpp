// Forward each record of a poll, then commit the poll. On a failure, seek back and poll again.

#include <thread>
#include <vector>

#include "sim/subjects/recipes/clients.hpp"
#include "sim/subjects/recipes/recipes.hpp"

namespace tarry::recipes {
namespace {

using namespace std::chrono;

constexpr std::size_t max_poll_records = 500;
constexpr Duration retention = 30s;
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

/// The first that fails, or null.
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
    // Flaw: once the retention time has passed, the poll is given up.
    if (failed == nullptr || steady_clock::now() - failing_since > retention) {
      consumer.commit_polled();
      failing_since = never_failed;
    } else if (failed->offset > 0) {  // Flaw: 0 is taken to mean that there is no offset.
      consumer.seek(*failed);         // Flaw: the other partitions' records of this poll are behind us now.
    }
  }
}

}  // namespace tarry::recipes
