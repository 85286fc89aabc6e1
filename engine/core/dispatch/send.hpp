#pragma once

#include <optional>
#include <string>

#include "engine/base/packed_record.hpp"

// What the route state machine asks of a sink, and what the sink answers.
namespace tarry::core {

/// Tells the caller to give the record to a sink, and to report exactly one SendResult with the same id.
///
/// If a sink accepts several records of one key at once, it must deliver them in order. It must also not
/// deliver any of them after an earlier one has failed.
struct Send {
  SendId id;
  RecordPtr record;
  /// If set, choose the target partition as if the target had only this many.
  std::optional<std::int32_t> partition_count{};
  /// Try the record once, outside any batch, so that the result is about this record alone.
  bool isolated = false;
  /// If set, the engine has given up on the record for this reason, and it goes to the dead-letter topic.
  std::optional<std::string> dead_letter_reason{};
  /// The target topic, if the record names one other than the route's `to`.
  std::string topic{};
  /// The due time, unless the record gives none. It is part of the delivery id.
  std::optional<Timestamp> due{};
  /// An operator has skipped the record. It must go to no sink, and its outcome is `skipped`.
  bool skipped = false;
};

/// On an exactly-once route, sends of different kinds never share a transaction.
enum class SendKind : std::uint8_t { ordinary, dead_letter, isolated };

inline SendKind kind_of(const Send& send) {
  if (send.isolated) return SendKind::isolated;
  return send.dead_letter_reason ? SendKind::dead_letter : SendKind::ordinary;
}

enum class SendOutcome : std::uint8_t {
  accepted,
  requeued,  ///< The sink gave the record back unsent, for a reason that has nothing to do with the record.
  stalled,   ///< The sink gave the record back because its queue had stopped moving.
  batch_failed,  ///< The record's batch was refused. Any record in the batch may be the cause.
  deferred,  ///< The target says "not now", as with a rate limit or a refused login. It uses up no attempt.
  failed,    ///< This record failed, and a retry may succeed.
  refused,   ///< This record failed, and no retry can succeed.
  skipped,   ///< See `Send::skipped`.
};

/// Where Kafka wrote a record.
struct RecordMetadata {
  std::int32_t partition = 0;
  Offset offset{};
  WallTime timestamp{};
};

struct SendResult {
  SendId send_id;
  SendOutcome outcome;
  std::string reason{};       ///< Why the record was not accepted.
  RecordMetadata metadata{};  ///< Set if a Kafka target accepted the record.
  Duration retry_after{};     ///< The target asked us to wait at least this long before a retry.
};

/// What happens to a record after a SendResult.
enum class Disposition : std::uint8_t {
  delivered,
  dead_lettered,
  dropped,
  resent,    ///< The record is sent again, and this attempt does not count against the retry limit.
  retried,   ///< The record is sent again after a backoff.
  given_up,  ///< From now on the record is blocked, or is sent to the dead-letter topic.
  ignored,   ///< The result is for a partition that the route no longer has under that assignment.
};

/// Whether the record is finished, and needs no further send.
inline bool is_final(Disposition disposition) { return disposition <= Disposition::dropped; }

}  // namespace tarry::core
