#include <fmt/core.h>

#include <deque>

#include "sim/runtime/simulation.hpp"
#include "sim/world/ledger.hpp"
#include "sim/world/producer.hpp"
#include "sim/world/refusal.hpp"
#include "tarry/producer.hpp"

namespace tarry::sim {

void play_through_tarry(Performance performance, const Ledger& ledger) {
  Simulation& simulation = Simulation::current();
  Scheduler& scheduler = simulation.scheduler();
  scheduler.sleep_until(performance.workload->start - time_to_connect);
  Producer producer{{.kafka = performance.properties, .topic = performance.workload->topic}};
  std::deque<std::pair<props::Produced, std::future<Delivery>>> pending;
  WaitQueue sent;
  Fiber& sender = scheduler.spawn(this_process(), "sender", [&] {
    for (std::int64_t index = 0; index < performance.workload->records; ++index) {
      const Instant time = performance.workload->time_of(index);
      if (time > simulation.now() || index % breather == breather - 1) scheduler.sleep_until(time);
      auto [record, line] = performance.next(index);
      auto delivery =
          producer.send(std::move(record.key), std::move(record.value), std::move(record.headers));
      pending.emplace_back(std::move(line), std::move(delivery));
      scheduler.wake_all(sent);
    }
  });

  for (std::int64_t left = performance.workload->records; left > 0; --left, pending.pop_front()) {
    while (pending.empty()) scheduler.wait(sent);
    auto& [line, future] = pending.front();
    try {
      const Delivery delivery = future.get();
      line.partition = delivery.partition;
      line.offset = delivery.offset;
    } catch (const DeliveryError& error) {
      throw HarnessError{fmt::format("a workload's record was not acknowledged: {}", error.what())};
    }
    const Ledger::Arrival& arrival = ledger.arrival(line.id);
    line.t = simulation.now();
    line.timestamp = arrival.timestamp;
    line.partitions = arrival.partitions;
    line.call = {performance.first_id, arrival.rank};
    performance.write(std::move(line));
  }
  while (sender.state != Fiber::State::finished) scheduler.wait(sender.joiners);
}

}  // namespace tarry::sim
