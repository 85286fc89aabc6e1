#pragma once

#include <algorithm>
#include <vector>

#include "engine/os/clocks.hpp"
#include "engine/sinks/sink.hpp"

namespace tarry {

inline core::Send send_of(core::Record record) {
  const core::Ticket ticket{.partition = core::PartitionId{3}, .offset = record.offset};
  return {ticket, std::make_shared<const core::Record>(std::move(record))};
}

/// Plays a route's part towards a sink, in real time.
template <typename Sink>
class SinkDriver {
 public:
  explicit SinkDriver(const Route& route) : sink_{route, [this] { alarm_.ring(); }} {}

  void send(core::Record record) { sink_.send(send_of(std::move(record)), os::read_clocks().steady); }

  /// Waits for so many, and gives them by offset.
  std::vector<core::Result> results(std::size_t count) {
    std::vector<core::Result> all;
    for (;;) {
      std::ranges::move(sink_.poll(os::read_clocks().steady), std::back_inserter(all));
      if (all.size() >= count) break;
      alarm_.sleep(sink_.time_to_poll(os::read_clocks().steady).value_or(std::chrono::minutes{1}));
    }
    std::ranges::sort(all, {}, &core::Result::ticket);
    return all;
  }

  core::Result result_of(core::Record record) {
    send(std::move(record));
    return results(1).front();
  }

 private:
  os::Alarm alarm_;
  Sink sink_;
};

}  // namespace tarry
