#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "props/history/history.hpp"

// What the checks hold a history to. These types repeat parts of the engine's configuration on purpose: the
// checks share no code with the engine, so that one bug cannot hide itself by being in both.
namespace tarry::props {

/// Which records must be delivered in order: those of one key, those of one partition, or none.
enum class Ordering : std::uint8_t { key, partition, none };

/// What one route guarantees.
struct Route {
  std::string name{};
  std::string from{};  ///< The source topic.
  Duration delay{};    ///< Not used on a schedule route.
  Ordering ordering = Ordering::key;
  bool kafka_target = true;
  bool url_target = false;  ///< The target is RabbitMQ or HTTP. For a handler, neither target flag is set.
  bool exactly_once = false;
  bool gives_up =
      false;  ///< The route dead-letters or drops a record that it gives up on, and does not block.
  /// The least time for which the route must retry a record before giving up. Empty if it has no retry limit.
  std::optional<Duration> min_retry_time{};
  bool scheduled = false;  ///< This is a schedule route, so each record has its own due time.
  /// The route promises that a cancel takes effect, whatever the faults, if the cancel is acknowledged this
  /// long before the due time. Empty for a subject that makes no such promise.
  std::optional<Duration> grace{};
};

/// The routes' guarantees, together with the bounds from a scenario's `[expect]` table.
struct Spec {
  std::vector<Route> routes{};
  /// The most lateness that is allowed outside a fault window.
  Duration late = std::chrono::milliseconds{20};
  /// How long a fault's window stays open after the fault has healed.
  Duration recovery = std::chrono::seconds{30};
  /// The most repeats that are allowed, for any reason. If empty, a fault must explain each repeat.
  std::optional<std::size_t> duplicates{};
  /// The most bytes that one instance may have fetched and not yet delivered. If empty, there is no limit.
  std::optional<std::size_t> buffered{};
  /// The exact number of dead letters, or empty for any number. A fault must explain each one in either case.
  std::optional<std::size_t> dead_lettered = 0;
};

}  // namespace tarry::props
