#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "props/history/interned_string.hpp"
#include "props/history/obstacle_events.hpp"
#include "props/history/record_id.hpp"
#include "props/history/time.hpp"

// The history of a run: the events that were observed from outside the subject. The recorder writes a
// history, and the checks and the plots read it. Events are plain data.
//
// In every event, `t` is when the event happened, `route` is a route's name, and `instance` is an instance's
// number, counted from 1. `broker` is the broker that an event happened on, or 0 if there is none or it is
// not known. docs/history.md describes the JSON form.
namespace tarry::props {

/// Hashes of a record's parts, by which the `integrity` check compares a delivery with what was produced.
/// Null and empty have different hashes. The headers that Tarry adds are left out.
struct Fingerprint {
  std::uint64_t key = 0;
  std::uint64_t value = 0;
  std::uint64_t headers = 0;

  bool operator==(const Fingerprint&) const = default;
};

/// Marks a record that an ordered producer wrote. Such a producer promises to write each key's records in the
/// order of the calls, and the ids of its records ascend in that order.
struct SendOrder {
  RecordId producer{};       ///< Identifies the producer, by the id of its first record.
  std::uint64_t appended{};  ///< A counter that ascends in the order in which the brokers appended records.
};

/// The time from which a record's fixed delay counts. That is the record's timestamp, unless the timestamp is
/// more than an hour after the record was `written` and so is plainly wrong.
inline Instant delay_start(Instant timestamp, Instant written) {
  return timestamp > written + std::chrono::hours{1} ? written : timestamp;
}

/// A producer got the acknowledgement for a record.
struct Produced {
  Instant t{};
  RecordId id{};
  InternedString topic{};
  std::int32_t partition = 0;
  std::int32_t partitions = 1;  ///< The topic's partition count, as far as the producer knew.
  std::int64_t offset = 0;
  std::optional<InternedString> key{};
  Instant sent{};       ///< When the producer sent the record.
  Instant timestamp{};  ///< The record's Kafka timestamp.
  Fingerprint fingerprint{};
  std::optional<SendOrder> send_order{};
  /// The due time in the record's headers. On a schedule route, a record without one is unreadable.
  std::optional<Instant> due{};
  std::size_t bytes = 0;  ///< The size of the key, the value and the headers.
  /// How many deliveries each route should make of the record. Empty for one.
  std::optional<std::size_t> outputs{};
  /// Set for a dead letter that is sent again. No other route that reads the topic should deliver it.
  InternedString only_for_route{};
  /// Set if routes have written so many copies of the record to this topic that the run does not wait for
  /// more.
  bool not_awaited = false;
};

/// A producer got the acknowledgement for a cancel or a replacement.
struct Cancelled {
  Instant t{};
  RecordId id{};  ///< The record that is cancelled or replaced.
};

/// A route's target, or its dead-letter topic, accepted a record. A repeat is another such event.
struct Delivered {
  Instant t{};
  std::optional<RecordId> id{};  ///< Empty if the delivered record carries no id.
  InternedString route{};
  std::optional<std::int32_t> partition{};  ///< The partition that accepted the record. Only set for Kafka.
  int instance = 0;                         ///< The sender, or 0 if the sender is not known.
  Fingerprint fingerprint{};
  /// The position in the source that the record's added headers name, as "topic/partition/offset".
  std::optional<std::string> source{};
  /// The due time that its delivery id names. Not set for Kafka, or if the id names none.
  std::optional<Instant> claimed_due{};
  bool dead_letter = false;
  /// When the handler was called. Only set for a handler, where `t` is when the call returned.
  std::optional<Instant> started{};
  /// When the broker appended the record. In a transaction this is before `t`, when readers can first see the
  /// record. The `order` check uses this time if it is set.
  std::optional<Instant> appended{};
  /// The record's headers name one target topic, and the record arrived in another.
  bool misrouted = false;
  int target_topic = 0;  ///< Which of the route's `target_topics` accepted the record, counted from 0.
  int broker = 0;
};

/// When the target first had the record. A handler or a transaction accepts it only later.
inline Instant reached_target_at(const Delivered& delivery) {
  return delivery.started.value_or(delivery.appended.value_or(delivery.t));
}

/// A route that is set to drop, or was told to drop this record, committed a record that no target had
/// accepted.
struct Dropped {
  Instant t{};
  RecordId id{};
  std::string route{};
};

/// A broker sent an instance the records at the offsets [begin, end) of one partition of the source.
struct Fetched {
  Instant t{};
  std::string route{};
  std::int32_t partition = 0;
  std::int64_t begin = 0;
  std::int64_t end = 0;
  int instance = 0;
  int broker = 0;
};

/// A route's consumer group gave an instance its assignment.
struct Assigned {
  Instant t{};
  std::string route{};
  int instance = 0;
  std::vector<std::int32_t> partitions{};  ///< All that the instance now owns, and not only the new ones.
  int broker = 0;
};

/// A route's consumer group committed an offset for one partition of the source.
struct Committed {
  Instant t{};
  std::string route{};
  std::int32_t partition = 0;
  std::int64_t offset = 0;
  int instance = 0;
  int broker = 0;
};

/// An instance committed an offset of a route's source in a group that belongs to no route. Only the first
/// such commit of each group is recorded.
struct CommittedInOtherGroup {
  Instant t{};
  std::string route{};
  std::string group{};
  int instance = 0;
};

/// A schedule route has committed past a record, and its store does not hold the record. The route can
/// therefore never read the record again.
struct Released {
  Instant t{};
  RecordId id{};
  std::string route{};
};

/// The brokers removed the offsets [begin, end) of a route's source.
struct Deleted {
  enum class Cause : std::uint8_t { retention, compaction, request };

  Instant t{};
  std::string topic{};
  std::int32_t partition = 0;
  std::int64_t begin = 0;
  std::int64_t end = 0;
  Cause cause = Cause::retention;
};

/// A fault was injected. That excuses nothing: only the events of obstacle_events.hpp do.
struct Fault {
  Instant t{};
  std::string kind{};            ///< The name that a scenario uses, such as "crash".
  Instant until{};               ///< When the fault heals, which may be `t` or `never`.
  int instance = 0;              ///< The instance that the fault is aimed at, or 0 if it names no instance.
  std::string route{};           ///< The route that the fault is aimed at, or empty for all routes.
  std::optional<Duration> by{};  ///< The size of a clock jump.
  std::optional<std::string> key{};  ///< The record key that the fault is aimed at, or empty for all keys.
  int broker = 0;
};

/// An instance started, ended, or was expelled from a consumer group.
struct InstanceChanged {
  enum class State : std::uint8_t {
    started,
    stopped,   ///< The instance was asked to stop, and did.
    killed,    ///< A fault crashed the instance.
    expelled,  ///< The instance lost its assignment in the route that `detail` names. It keeps running.
    failed,    ///< The instance ended without being asked to, or did not stop when asked. `detail` says how.
  };

  Instant t{};
  int instance = 0;
  State state = State::started;
  std::string detail{};
};

/// The most bytes that an instance ever had fetched and not yet delivered. Recorded at the end of a run.
struct BufferPeak {
  Instant t{};
  int instance = 0;
  std::size_t bytes = 0;
  Instant reached{};  ///< When the instance reached the peak.
};

/// The last event of a run.
struct RunEnded {
  Instant t{};
  std::string error{};  ///< Why the run was cut short and cannot be judged, or empty.
  /// The message of an assertion that failed inside the subject.
  std::optional<std::string> failed_assertion{};
  /// What the scenario's own invariant printed, if it did not hold.
  std::optional<std::string> failed_invariant{};
};

using Event = std::variant<Produced, Cancelled, Delivered, Dropped, Fetched, Assigned, Committed,
                           CommittedInOtherGroup, Released, Fault, InstanceChanged, BufferPeak, RunEnded,
                           StopRequested, RebalanceAnnounced, Joining, CommitRefused, AttemptFailed,
                           Unreachable, NetworkSlow, LeaderAway, CoordinatorAway, TransactionOpen, TopicGrew,
                           ClockOff, Deleted, TopicDeleted, CommandRecorded, BatchOvertaken>;

/// A run's events, in order of time.
using History = std::vector<Event>;

inline Instant time_of(const Event& event) {
  return std::visit([](const auto& typed) { return typed.t; }, event);
}

}  // namespace tarry::props
