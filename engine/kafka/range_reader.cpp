#include "engine/kafka/range_reader.hpp"

#include "engine/os/clocks.hpp"

namespace tarry::kafka {

bool RangeReader::read(Ranges ranges, const Visitor& visit, Duration patience,
                       OpenTransaction open_transaction) {
  for (const auto& [id, range] : ranges) consumer_.start(static_cast<std::int32_t>(id), range.begin);
  SteadyTime deadline = SteadyTime::max();
  while (!ranges.empty()) {
    const std::optional<AssignedConsumer::Progress> progress = consumer_.poll();
    if (!progress) {
      const SteadyTime now = os::read_clocks().steady;
      deadline = std::min(deadline, now + patience);
      if (now >= deadline) break;
      wake_event_.sleep(deadline - now);
      continue;
    }
    deadline = SteadyTime::max();
    const PartitionId id{progress->partition};
    if (progress->message != nullptr) visit(*progress->message);
    const bool goes_on = progress->message != nullptr || open_transaction == OpenTransaction::is_awaited;
    if (goes_on && progress->next < ranges.at(id).end) continue;
    ranges.erase(id);
    consumer_.stop(progress->partition);
  }
  for (const auto& [id, range] : ranges) consumer_.stop(static_cast<std::int32_t>(id));
  return ranges.empty();
}

}  // namespace tarry::kafka
