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
  /// False for a subject that has no delay and forwards at once. It cannot be early, even for a record whose
  /// timestamp is in the future.
  bool waits_for_due_time = true;
  std::string group{};  ///< The consumer group in which the route must commit.
};

/// The routes' guarantees, together with the bounds from a scenario's `[expect]` table.
struct Spec {
  std::vector<Route> routes{};
  /// The most lateness that is allowed outside a fault window.
  Duration late = std::chrono::milliseconds{20};
  /// The most lateness that is allowed at all, whatever the faults. If empty, there is no such limit.
  std::optional<Duration> late_max{};
  /// How long a finished record may stay uncommitted outside a fault window.
  Duration commit_lag = std::chrono::minutes{1};
  /// How long a fault's window stays open after the fault has healed.
  Duration recovery = std::chrono::seconds{30};
  /// The most repeats that are allowed, for any reason. If empty, a fault must explain each repeat.
  std::optional<std::size_t> duplicates{};
  /// The most bytes that one instance may have fetched and not yet delivered. If empty, there is no limit.
  std::optional<std::size_t> buffered{};
  /// The exact number of dead letters, or empty for any number. A fault must explain each one in either case.
  std::optional<std::size_t> dead_lettered = 0;
  /// The names of the checks that are not to be applied.
  std::vector<std::string> skipped_checks{};
  /// Whether the history shows when a record leaves a schedule route's store. That of a live run does not.
  bool observes_stores = true;
};

}  // namespace tarry::props
