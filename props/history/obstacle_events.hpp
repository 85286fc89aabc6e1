#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "props/history/record_id.hpp"
#include "props/history/time.hpp"

// The events that can excuse something: what the brokers, the receivers and the network saw get in a
// subject's way. They state facts. The checks decide which records each one stood in front of.
//
// An event with `until` lasts from `t` to that time, which is `never` if the run ended first.
namespace tarry::props {

/// An instance was asked to shut down.
struct StopRequested {
  Instant t{};
  int instance = 0;
};

/// A route's group told an instance that it is rebalancing.
struct RebalanceAnnounced {
  Instant t{};
  std::string route{};
  int instance = 0;
};

/// An instance asked to join the next generation of a route's group.
struct Joining {
  Instant t{};
  std::string route{};
  int instance = 0;
  std::vector<std::int32_t> keeps{};  ///< The partitions that it still owns. It has given up any others.
};

/// A route's group refused an instance's offsets.
struct CommitRefused {
  Instant t{};
  std::string route{};
  int instance = 0;
};

/// A Produce request, an AMQP message, an HTTP request or a handler call did not succeed.
struct AttemptFailed {
  enum class Destination : std::uint8_t { target, dead_letter, store };
  enum class Outcome : std::uint8_t {
    refused,      ///< For now. A retry may succeed.
    rejected,     ///< For good.
    unanswered,   ///< Neither accepted nor refused.
    answer_lost,  ///< Accepted, but the sender was not told.
  };

  Instant t{};        ///< When the destination had the attempt and failed it.
  Instant started{};  ///< Before `t` only for a handler, whose call takes time.
  Instant until{};    ///< After `t` if the sender was left waiting.
  std::string route{};
  int instance = 0;
  Destination destination = Destination::target;
  Outcome outcome = Outcome::refused;
  std::vector<RecordId> ids{};         ///< The records that could have failed if sent alone.
  std::vector<RecordId> bystanders{};  ///< The other records of the batch.
  /// Until when the destination fails every attempt of these `ids`. It is `t` if the failure was by chance.
  Instant fails_until{};
  bool fails_every_record = false;  ///< The same goes for any other record.
  bool breaks_connection = false;   ///< Other attempts on the same connection failed or hung with this one.
  bool says_not_now = false;        ///< The answer blames no record, as with a rate limit or a refused login.
  /// For a batch with sequence numbers, the partition whose later batches must wait for it.
  std::optional<std::int32_t> sequence_partition{};
  std::int64_t producer_id = 0;  ///< Of a batch with sequence numbers.
  int producer_epoch = 0;
  int broker = 0;
};

/// An instance could not talk to the brokers, or to some of them.
struct Unreachable {
  enum class Cause : std::uint8_t {
    frozen,
    cut_off,
    throttled,     ///< A broker read no requests from one of its connections, because of a quota.
    disconnected,  ///< One of its connections dropped.
    late_request,  ///< A request arrived that it had long given up on. That excuses no lateness.
  };

  Instant t{};
  Instant until = never;
  int instance = 0;
  Cause cause = Cause::frozen;
};

/// The network carried traffic more slowly than it normally does.
struct NetworkSlow {
  Instant t{};
  Instant until = never;
  Duration latency{};  ///< The longest that one way could take.
};

/// A partition's leader was down. If another broker took over at once, `until` is `t`.
struct LeaderAway {
  Instant t{};
  Instant until = never;
  std::string topic{};
  std::optional<std::int32_t> partition{};  ///< Empty if it is not known which partitions the broker led.
};

/// A coordinator was down. If another broker took over at once, `until` is `t`.
struct CoordinatorAway {
  Instant t{};
  Instant until = never;
  std::string route{};  ///< The route whose group it coordinates, or empty for the transaction coordinator.
};

struct TopicPartition {
  std::string topic{};
  std::int32_t partition = 0;
};

/// A Kafka transaction was open.
struct TransactionOpen {
  Instant t{};
  Instant until = never;
  int instance = 0;  ///< Zero for a workload's transaction.
  std::vector<TopicPartition> partitions{};
  std::string route{};  ///< The route whose offsets it holds, if any.
  bool by_operator = false;
};

/// A topic got more partitions.
struct TopicGrew {
  Instant t{};
  std::string topic{};
  std::int32_t partitions = 0;
};

/// A topic was deleted, with its committed offsets. It was made again at `until`.
struct TopicDeleted {
  Instant t{};
  Instant until = never;
  std::string topic{};
};

/// A partition that did not know a producer accepted the batch behind one that had been refused.
struct BatchOvertaken {
  Instant t{};
  Instant refused{};
  std::string topic{};
  std::vector<RecordId> ids{};  ///< The records of the refused batch.
};

/// The brokers appended an operator's command to a route's command topic.
struct CommandRecorded {
  enum class Kind : std::uint8_t { pause, resume, skip, drop, cancel, fire };

  Instant t{};
  std::string route{};
  Kind kind = Kind::pause;
  std::optional<RecordId> id{};  ///< The record that it names, if any.
};

/// An instance's wall clock was wrong.
struct ClockOff {
  Instant t{};
  Instant until = never;
  int instance = 0;
  Duration by{};  ///< How far ahead the clock was. Negative means behind.
};

}  // namespace tarry::props
