#pragma once

#include <algorithm>
#include <vector>

#include "engine/os/clocks.hpp"
#include "engine/sinks/sink.hpp"

namespace tarry {

/// A send of the record, as if it came from partition 3 of the source.
inline core::Send send_of(const Record& record) {
  const SendId send_id{.partition = PartitionId{3}, .offset = record.offset};
  return {send_id, pack(record)};
}

/// Lets a test use a sink as a route would: it owns the sink, sends records, and waits in real time for
/// results.
template <typename Sink>
class SinkDriver {
 public:
  explicit SinkDriver(const Route& route) : sink_{route, [this] { wake_event_.signal(); }} {}

  void send(const Record& record) { sink_.send(send_of(record), os::read_clocks().steady); }

  /// Sends the record as a route does after it has failed.
  void retry(const Record& record) {
    core::Send send = send_of(record);
    send.isolated = true;
    sink_.send(std::move(send), os::read_clocks().steady);
  }

  /// Waits for at least `count` results, and returns them sorted by offset.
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

  /// Sends one record and waits for its result.
  core::SendResult result_of(const Record& record) {
    send(record);
    return results(1).front();
  }

 private:
  os::WakeEvent wake_event_;
  Sink sink_;
};

}  // namespace tarry
