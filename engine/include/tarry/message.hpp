#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace tarry {

/// Kafka tells null from empty, so Tarry does too.
using Bytes = std::optional<std::string>;

struct Header {
  std::string name;
  Bytes value;

  bool operator==(const Header&) const = default;
};

using Timestamp = std::chrono::sys_time<std::chrono::milliseconds>;

/// A record as a handler sees it. Its views last until the handler returns.
struct Message {
  std::string_view topic{};
  std::int32_t partition = 0;
  std::int64_t offset = 0;
  std::optional<Timestamp> timestamp{};
  std::optional<std::string_view> key{};
  std::optional<std::string_view> value{};
  std::span<const Header> headers{};

  /// "topic/partition/offset". A repeat has the same.
  [[nodiscard]] std::string id() const {
    return std::string{topic} + '/' + std::to_string(partition) + '/' + std::to_string(offset);
  }
};

}  // namespace tarry
