#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace tarry {

/// A key, a value or a header's value. Kafka distinguishes null from empty, and std::nullopt stands for null.
using Bytes = std::optional<std::string>;

struct Header {
  std::string name;
  Bytes value;

  bool operator==(const Header&) const = default;
};

using Timestamp = std::chrono::sys_time<std::chrono::milliseconds>;

/// A record as a handler receives it. The topic, partition and offset are those of the source. The views are
/// valid only until the handler returns, so copy whatever you need to keep.
struct Message {
  std::string_view topic{};
  std::int32_t partition = 0;
  std::int64_t offset = 0;
  std::optional<Timestamp> timestamp{};
  std::optional<std::string_view> key{};
  std::optional<std::string_view> value{};
  std::span<const Header> headers{};

  std::optional<Timestamp> due{};  ///< Empty if the record gives no due time, as when it has no timestamp.

  /// The delivery id, "topic/partition/offset@due". A repeat has the same id, so use it to detect duplicates.
  [[nodiscard]] std::string id() const {
    return std::string{topic} + '/' + std::to_string(partition) + '/' + std::to_string(offset) + '@' +
           std::to_string(due.value_or(Timestamp{}).time_since_epoch().count());
  }
};

}  // namespace tarry
