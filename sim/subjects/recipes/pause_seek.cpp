// The pause-and-seek recipe. If a record is not due, the consumer pauses its partition, seeks back to the
// record, and sets a timer to resume the partition.

#include <map>

#include "sim/subjects/recipes/clients.hpp"
#include "sim/subjects/recipes/recipes.hpp"

namespace tarry::recipes {

void pause_seek(const Properties& properties, const Route& route, const std::stop_token& stop) {
  using namespace std::chrono;
  Producer producer{properties, route};
  Consumer consumer{properties, route, "earliest"};
  std::multimap<WallTime, std::int32_t> timers;
  while (!stop.stop_requested()) {
    for (; !timers.empty() && timers.begin()->first <= system_clock::now(); timers.erase(timers.begin())) {
      consumer.resume(timers.begin()->second);
    }
    const Message message = consumer.poll(100ms);
    if (!message) continue;

    const WallTime due = floor<seconds>(timestamp_of(*message)) + route.delay;  // Flaw: up to 999 ms early.
    if (system_clock::now() < due) {
      consumer.pause(message->partition);
      consumer.seek(*message);
      timers.emplace(due, message->partition);
      continue;
    }
    producer.send_value(*message);  // Flaw: the key is dropped, so key order is lost too.
    consumer.commit(*message);      // Flaw: the send may still fail after this commit.
  }
}

}  // namespace tarry::recipes
