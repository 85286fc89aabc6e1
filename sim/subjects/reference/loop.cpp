// The simplest correct forwarder: one record at a time, at least once. A crash repeats at most one record.

#include "sim/subjects/reference/consumer.hpp"
#include "sim/subjects/reference/producer.hpp"
#include "sim/subjects/reference/reference.hpp"

namespace tarry::reference {

void loop(const Properties& properties, const Route& route, const std::stop_token& stop) {
  Producer producer{properties, route};
  Consumer consumer{properties, route};
  while (!stop.stop_requested()) {
    for (const Message& record : consumer.poll_due(1)) {
      producer.send(*record);
      producer.await_acknowledgements();
      consumer.mark_finished(*record);
      consumer.commit();
    }
  }
}

}  // namespace tarry::reference
