#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace tarry {

/// Rare situations that the engine counts for the whole process. The counts show which situations a test has
/// reached. No decision of the engine depends on them.
enum class Probe : std::uint8_t {
  buffer_full,
  poll_backoff,
  budget_borrowed,
  revoke_with_sends_in_flight,
  revoke_while_paused,
  revoke_during_revocation,
  assignment_lost,
  sends_cancelled,
  send_retried,
  result_after_unassign,
  result_after_reassign,
  commit_refused,
  commit_held_for_join,
  commit_past_unfinished,
  finished_record_skipped,
  revocation_abandoned,
  offsets_unreadable,
  batch_refused,
  record_given_up,
  revocation_awaits_call,
  previous_owner_awaited,
  record_gated,
  gate_passed_by_timestamp,
  expansion_settled,
  target_grew,
  transaction_aborted,
  commit_in_doubt,
  message_returned,
  confirms_lost,
  broker_blocked,
  late_confirm_used,
  schedule_restored,
  schedule_loaded,
  schedule_read_twice,
  commit_split,
  cancel_in_other_partition,
  cancel_before_record,
  cancel_scan_ended,
  record_skipped,
  schedule_expedited,
};

/// In the order of `Probe`. These texts are keys in the simulator's JSON results, so they must not change.
inline constexpr std::array<std::string_view, 40> probe_names{
    "buffer full",
    "intake held for a draining backlog",
    "budget borrowed for a backlog",
    "revoke with sends in flight",
    "revoke while paused",
    "revoke during a hand-over",
    "assignment lost",
    "sends recalled",
    "send retried",
    "result after its partition was released",
    "result after its partition was regained",
    "commit refused",
    "commit held for a join",
    "commit past an unfinished record",
    "record skipped as finished",
    "hand-over abandoned",
    "committed offsets unreadable",
    "batch refused",
    "record given up",
    "hand-over waits for a handler",
    "new owner waits for the last",
    "record held by the fence",
    "fence passed by timestamp",
    "fence lifted",
    "target grew",
    "transaction aborted",
    "commit of unknown outcome",
    "message returned",
    "connection lost with confirms outstanding",
    "broker blocked",
    "retry takes over a late confirm",
    "schedule restored",
    "schedule loaded from the store",
    "schedule both restored and fetched",
    "writes too many for one commit",
    "cancel in another partition",
    "cancel read before its record",
    "watch ended",
    "record skipped by an operator",
    "schedule fired by an operator",
};
static_assert(probe_names.size() == static_cast<std::size_t>(Probe::schedule_expedited) + 1);

inline std::array<std::atomic<std::uint64_t>, probe_names.size()> probe_counts{};

inline void count_probe(Probe probe, bool reached = true) {
  if (reached) probe_counts.at(static_cast<std::size_t>(probe)).fetch_add(1, std::memory_order_relaxed);
}

}  // namespace tarry
