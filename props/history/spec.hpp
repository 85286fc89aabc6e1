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

enum class Target : std::uint8_t { kafka, handler, amqp, http };

/// What one route guarantees, and the settings that say how long it may take to get over an obstacle.
struct Route {
  std::string name{};
  std::string from{};  ///< The source topic.
  Duration delay{};    ///< Not used on a schedule route.
  Ordering ordering = Ordering::key;
  Target target = Target::kafka;
  std::vector<std::string> target_topics{};
  std::string dead_letter{};  ///< The dead-letter topic, if the route has one.
  std::string store{};        ///< A schedule route's store.
  std::string command_topic{};
  std::string group{};  ///< The consumer group in which the route must commit.
  bool exactly_once = false;
  bool scheduled = false;  ///< This is a schedule route, so each record has its own due time.
  /// The route promises that a cancel takes effect, whatever the faults, if the cancel is acknowledged this
  /// long before the due time. Empty for a subject that makes no such promise.
  std::optional<Duration> grace{};
  /// False for a subject that has no delay and forwards at once. It cannot be early, even for a record whose
  /// timestamp is in the future.
  bool waits_for_due_time = true;
  bool names_source = false;  ///< Each delivery must say where in the source its record came from.

  /// The route dead-letters or drops a record that it gives up on, and does not block.
  bool gives_up = false;
  std::optional<std::int64_t> max_attempts{};
  std::optional<Duration> give_up_after{};
  bool waits_out_outages = false;  ///< Failures use up no attempts while the target accepts nothing.
  /// A cancel may be in any partition, so a schedule depends on all of them.
  bool searches_all_partitions = false;
  Duration max_backoff = std::chrono::seconds{5};

  /// The most attempts that one instance has in flight, unless the target is Kafka.
  std::size_t concurrency = 1;
  /// The longest that such an attempt can take: the route's `timeout`, or the time of a handler's call.
  Duration longest_call{};
  /// The time that the route gets for each record when it works off a backlog.
  Duration time_per_record = std::chrono::milliseconds{5};
  /// The least memory, in bytes, that the route has for the unfinished records of one partition.
  std::size_t partition_buffer = std::size_t{8} << 20U;
  Duration settle{};  ///< For how long after the source has grown its producers may use the old count.
  bool only_consumes = false;               ///< The route has no target, so it should deliver nothing.
  std::optional<Duration> send_interval{};  ///< The inverse of its `rate`, if it has one.

  [[nodiscard]] bool has_retry_limit() const { return max_attempts || give_up_after; }
};

/// The network's speed and the Kafka clients' timeouts.
struct Timing {
  Duration round_trip = std::chrono::milliseconds{1};  ///< The longest one, on a healthy network.
  Duration session = std::chrono::seconds{45};
  Duration heartbeat = std::chrono::seconds{3};
  Duration metadata_refresh = std::chrono::seconds{30};
  Duration reconnect_backoff = std::chrono::seconds{1};  ///< The longest, before jitter.
  Duration request = std::chrono::seconds{10};  ///< After this long without an answer, a client may give up.
};

/// The routes' guarantees, together with the bounds from a scenario's `[expect]` table.
struct Spec {
  std::vector<Route> routes{};
  Timing timing{};
  /// The most lateness that is allowed with no obstacle in a record's way.
  Duration late = std::chrono::milliseconds{20};
  /// The most lateness that is allowed at all, whatever the obstacles. If empty, there is no such limit.
  std::optional<Duration> late_max{};
  /// How long a finished record may stay uncommitted with no obstacle in the way of commits.
  Duration commit_lag = std::chrono::minutes{1};
  /// If set, the records that an obstacle held up get this long, in place of that obstacle's allowance.
  std::optional<Duration> recovery{};
  /// The most repeats that are allowed, for any reason. If empty, each repeat needs a delivery in doubt.
  std::optional<std::size_t> duplicates{};
  /// The most bytes that one instance may have fetched and not yet delivered. If empty, there is no limit.
  std::optional<std::size_t> buffered{};
  /// The exact number of dead letters, or empty for any number. Each one needs a reason in either case.
  std::optional<std::size_t> dead_lettered = 0;
  std::vector<std::string> skipped_checks{};       ///< The checks that are not to be applied.
  std::vector<std::string> expected_violations{};  ///< The checks that a negative scenario must fail.
  /// Whether the history shows when a record leaves a schedule route's store. That of a live run does not.
  bool observes_stores = true;
};

}  // namespace tarry::props
