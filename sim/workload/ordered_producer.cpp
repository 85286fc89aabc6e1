#include <fmt/core.h>

#include <deque>

#include "sim/base/scenario_refused.hpp"
#include "sim/runtime/simulation.hpp"
#include "sim/workload/producer.hpp"
#include "tarry/producer.hpp"

namespace tarry::sim {
namespace {

void run_producer(WorkloadContext& context, Generator& generator, const OrderedAppends& appends) {
  Simulation& simulation = Simulation::current();
  FiberScheduler& scheduler = simulation.scheduler();
  Producer producer{{.kafka = context.properties, .topic = context.workload->topic}};
  std::deque<std::pair<Operation, std::future<Delivery>>> pending;
  WaitQueue sent;
  WaitQueue acknowledged;
  // One fiber sends the records on time, while this one blocks on their acknowledgements in order.
  Fiber& sender = scheduler.spawn(this_process(), "sender", [&] {
    for (std::int64_t count = 0; !generator.is_done();) {
      if (generator.next_time() > simulation.now()) {
        scheduler.wait(acknowledged, generator.next_time());
        continue;
      }
      Operation operation = generator.next();
      Record& record = operation.record;
      auto delivery =
          producer.send(std::move(record.key), std::move(record.value), std::move(record.headers));
      pending.emplace_back(std::move(operation), std::move(delivery));
      scheduler.wake_all(sent);
      if (++count % yield_every == 0) scheduler.sleep_until(simulation.now());
    }
  });

  for (; !generator.is_done(); pending.pop_front()) {
    while (pending.empty()) scheduler.wait(sent);
    auto& [operation, future] = pending.front();
    props::Produced& event = operation.event;
    try {
      const Delivery delivery = future.get();
      event.partition = delivery.partition;
      event.offset = delivery.offset;
    } catch (const DeliveryError& error) {
      throw ScenarioRefused{
          fmt::format("the topic {} refuses a workload's record: {}", event.topic.str(), error.what())};
    }
    if (!operation.is_cancel) {
      const OrderedAppends::Append& append = appends.at(event.id);
      event.timestamp = append.timestamp;
      event.partitions = append.partitions;
      // The producer keeps order by key. An etf1 record is written with its schedule id as the key, not the
      // event's key.
      if (schedule_of(event.topic.str(), *context.scenario) != Schedule::etf1)
        event.send_order = {context.first_id, append.rank};
    }
    generator.acknowledged(std::move(operation));
    scheduler.wake_all(acknowledged);
  }
  while (sender.state != Fiber::State::finished) scheduler.wait(sender.joiners);
}

}  // namespace

void run_with_ordered_producer(WorkloadContext context, const OrderedAppends& appends) {
  Generator generator{context};
  generator.run([&] { run_producer(context, generator, appends); });
}

}  // namespace tarry::sim
