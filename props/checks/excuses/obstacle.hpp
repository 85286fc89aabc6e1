#pragma once

#include <cstdint>
#include <string>

#include "props/history/time.hpp"

namespace tarry::props {

/// Something that was observed to stand in front of some of one route's records. Only an obstacle excuses
/// lateness. find_obstacles.hpp derives them from a history.
struct Obstacle {
  enum class Kind : std::uint8_t {
    no_owner,
    takeover,
    rebalance,
    new_assignment,
    frozen,
    cut_off,
    throttled,
    slow_network,
    leader_away,
    coordinator_away,
    topic_deleted,
    session_lost,
    failed_attempt,
    failing_destination,
    retried_batch,
    broken_connection,
    failed_transaction,
    consumer_replacement,
    occupied_slots,
    probing,
    open_transaction,
    growth,
    paused,
    command,
    rate_limit,
    slow_clock,
    isolated_send,
  };

  /// Which records the obstacle stands in front of. If it has an `instance`, only those count whose source
  /// partition that instance owns.
  enum class Scope : std::uint8_t {
    all,
    source_partition,  ///< Those from `partition`.
    target_partition,  ///< Those for `partition`.
    undelivered,       ///< Those that never reach the target. They may have been on their way to anywhere.
    unfetched,         ///< Those that their instance has yet to fetch.
    named,             ///< Those that a failed attempt held, and the others of their ordered queues.
    held_up,           ///< Those that another obstacle has already held up.
    moved_keys,        ///< Those that may wait at an expansion gate.
  };

  Kind kind;
  Instant begin;
  Instant end;
  Duration allowance;  ///< The time to recover from this kind of obstacle.
  Scope scope = Scope::all;
  std::int32_t partition = 0;
  int instance = 0;

  bool fails_sends = false;     ///< Attempts may fail without any broker or receiver seeing them.
  bool blocks_commits = false;  ///< Commits may fail without reaching the coordinator.
  /// It comes back with each retry. So if it is still there when the run ends, it counts as never ending.
  bool may_last_for_ever = false;

  [[nodiscard]] Instant allowance_end() const { return saturating_add(end, allowance); }
};

/// Whether the obstacle is a target's refusal, which leaves the route free to read and to act.
bool is_refusal(const Obstacle& obstacle);
/// Whether the obstacle comes from what an operator has asked for, and not from a fault.
inline bool is_requested(const Obstacle& obstacle) {
  using enum Obstacle::Kind;
  return obstacle.kind == paused || obstacle.kind == command || obstacle.kind == rate_limit;
}

/// Why a record may leave later than its ready time.
struct Excuse {
  /// The record is not held to have been ready before this. It is `never` if the obstacle never ends.
  Instant until{};
  const Obstacle* obstacle = nullptr;  ///< The first one that held the record up. Null if none did.
};

/// For example "partition 3 had no owner, from 70.000000 s to 81.200000 s".
std::string describe(const Obstacle& obstacle);

}  // namespace tarry::props
