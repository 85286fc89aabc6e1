#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "props/history/history.hpp"

namespace tarry::props {

enum class Ordering : std::uint8_t { key, partition, none };

struct Route {
  std::string name{};
  std::string from{};
  Duration delay{};
  Ordering ordering = Ordering::key;
  bool kafka_target = true;
  bool url_target = false;
  bool exactly_once = false;
  bool gives_up = false;  ///< It dead-letters or drops, rather than blocks.
  /// The least time for which it must retry a record before it gives up. None if it has no limit.
  std::optional<Duration> min_retry_time{};
  bool scheduled = false;  ///< Each record has its own due time.
  /// If it promises to heed whatever is acknowledged this long before a record is due, through any fault.
  std::optional<Duration> grace{};
};

/// What a history is held to.
struct Spec {
  std::vector<Route> routes{};
  Duration late = std::chrono::milliseconds{20};
  Duration recovery = std::chrono::seconds{30};
  std::optional<std::size_t> duplicates{};       ///< At most. Without it, only those that a fault explains.
  std::optional<std::size_t> buffered{};         ///< At most, in bytes for each instance.
  std::optional<std::size_t> dead_lettered = 0;  ///< Exactly. Without it, any that a fault explains.
};

}  // namespace tarry::props
