// Forwards a batch at a time, at least once. A crash repeats at most one batch.

#include "sim/subjects/reference/consumer.hpp"
#include "sim/subjects/reference/producer.hpp"
#include "sim/subjects/reference/reference.hpp"

namespace tarry::reference {

void batching(const Properties& properties, const Route& route, const std::stop_token& stop) {
  constexpr std::size_t batch_size = 100;
  Producer producer{properties, route};
  Consumer consumer{properties, route};
  while (!stop.stop_requested()) {
    const Batch batch = consumer.poll_due(batch_size);
    if (batch.empty()) continue;
    for (const Message& record : batch) producer.send(*record);
    producer.await_acknowledgements();
    for (const Message& record : batch) consumer.mark_finished(*record);
    consumer.commit();
  }
}

}  // namespace tarry::reference
