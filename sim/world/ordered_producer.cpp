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
  Script script{performance};
  std::deque<std::pair<Cue, std::future<Delivery>>> pending;
  WaitQueue sent;
  WaitQueue acknowledged;
  Fiber& sender = scheduler.spawn(this_process(), "sender", [&] {
    for (std::int64_t count = 0; !script.is_over();) {
      if (script.next_time() > simulation.now()) {
        scheduler.wait(acknowledged, script.next_time());
        continue;
      }
      Cue cue = script.next();
      core::Record& record = cue.record;
      auto delivery =
          producer.send(std::move(record.key), std::move(record.value), std::move(record.headers));
      pending.emplace_back(std::move(cue), std::move(delivery));
      scheduler.wake_all(sent);
      if (++count % breather == 0) scheduler.sleep_until(simulation.now());
    }
  });

  for (; !script.is_over(); pending.pop_front()) {
    while (pending.empty()) scheduler.wait(sent);
    auto& [cue, future] = pending.front();
    props::Produced& line = cue.line;
    try {
      const Delivery delivery = future.get();
      line.partition = delivery.partition;
      line.offset = delivery.offset;
    } catch (const DeliveryError& error) {
      throw HarnessError{fmt::format("a workload's record was not acknowledged: {}", error.what())};
    }
    if (!cue.is_cancel) {
      const Ledger::Arrival& arrival = ledger.arrival(line.id);
      line.timestamp = arrival.timestamp;
      line.partitions = arrival.partitions;
      // An etf1 record is not written under the key that its line has.
      if (schedule_of(line.topic, *performance.scenario) != Schedule::etf1)
        line.call = {performance.first_id, arrival.rank};
    }
    script.acknowledged(std::move(cue));
    scheduler.wake_all(acknowledged);
  }
  while (sender.state != Fiber::State::finished) scheduler.wait(sender.joiners);
}

}  // namespace tarry::sim
