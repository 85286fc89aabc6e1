#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace tarry {

/// Rare situations that the engine counts, for the whole process. They show what a test has exercised, and
/// decide nothing.
enum class Probe : std::uint8_t {
  buffer_full,
  intake_held,
  revoke_with_sends_in_flight,
  revoke_while_paused,
  revoke_during_hand_over,
  assignment_lost,
  sends_cancelled,
  send_retried,
  result_after_release,
  result_after_regaining,
  commit_refused,
  commit_held_for_join,
  commit_past_unfinished,
  inherited_record_skipped,
  hand_over_abandoned,
  offsets_unreadable,
  batch_refused,
  record_given_up,
  hand_over_awaits_handler,
  last_owner_awaited,
  record_fenced,
  fence_passed_by_time,
  fence_lifted,
  target_grew,
  transaction_aborted,
  commit_in_doubt,
  message_returned,
  confirms_lost,
  broker_blocked,
  repeat_spared,
  schedule_restored,
  schedule_loaded,
  schedule_read_twice,
  commit_split,
  cancel_from_elsewhere,
  cancel_before_record,
  watch_ended,
};

inline constexpr std::array<std::string_view, 37> probe_names{
    "buffer full",
    "intake held for a draining backlog",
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
};

inline std::array<std::atomic<std::uint64_t>, probe_names.size()> probe_counts{};

inline void count_probe(Probe probe, bool reached = true) {
  if (reached) probe_counts.at(static_cast<std::size_t>(probe)).fetch_add(1, std::memory_order_relaxed);
}

}  // namespace tarry
