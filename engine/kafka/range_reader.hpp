#pragma once

#include <functional>
#include <map>
#include <string>

#include "engine/base/checkpoint.hpp"
#include "engine/kafka/store/assigned_consumer.hpp"
#include "engine/os/wake_event.hpp"

namespace tarry::kafka {

using Ranges = std::map<PartitionId, OffsetRange>;

/// Reads given offsets of one topic, and blocks meanwhile.
class RangeReader {
 public:
  using Visitor = std::function<void(const rd_kafka_message_t&)>;
  enum class OpenTransaction : std::uint8_t { ends_range, is_awaited };

  RangeReader(Conf conf, std::string topic) : consumer_{std::move(conf), std::move(topic), wake_} {}

  /// If a range ends in offsets with no record, `visit` may also get the record that follows them. Returns
  /// false once nothing has arrived for the time `patience`.
  bool read(Ranges ranges, const Visitor& visit, Duration patience,
            OpenTransaction open_transaction = OpenTransaction::ends_range);

 private:
  os::WakeEvent wake_event_;
  WakeFn wake_ = [this] { wake_event_.signal(); };
  AssignedConsumer consumer_;
};

}  // namespace tarry::kafka
