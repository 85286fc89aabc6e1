#pragma once

#include <algorithm>
#include <vector>

#include "engine/os/clocks.hpp"
#include "engine/sinks/sink.hpp"

namespace tarry {

inline core::Send send_of(Record record) {
  const SendId send_id{.partition = PartitionId{3}, .offset = record.offset};
  return {send_id, std::make_shared<const Record>(std::move(record))};
}

/// Plays a route's part towards a sink, in real time.
template <typename Sink>
class SinkDriver {
 public:
  explicit SinkDriver(const Route& route) : sink_{route, [this] { wake_event_.signal(); }} {}

  void send(Record record) { sink_.send(send_of(std::move(record)), os::read_clocks().steady); }

  /// Waits for so many, and gives them by offset.
  std::vector<core::SendResult> results(std::size_t count) {
    std::vector<core::SendResult> all;
    for (;;) {
      std::ranges::move(sink_.poll(os::read_clocks().steady), std::back_inserter(all));
      if (all.size() >= count) break;
      wake_event_.sleep(sink_.time_to_poll(os::read_clocks().steady).value_or(std::chrono::minutes{1}));
    }
    std::ranges::sort(all, {}, &core::SendResult::send_id);
    return all;
  }

  core::SendResult result_of(Record record) {
    send(std::move(record));
    return results(1).front();
  }

 private:
  os::WakeEvent wake_event_;
  Sink sink_;
};

}  // namespace tarry
