#pragma once

#include <optional>

#include "engine/base/checkpoint.hpp"

// The arithmetic of a route's `retry` settings.
namespace tarry::core {

[[nodiscard]] inline bool has_limit(const Retry& retry) { return retry.max_attempts || retry.give_up_after; }

/// Whether a record with these failures has reached a retry limit.
[[nodiscard]] bool is_exhausted(const Retry& retry, const Failures& failures, WallTime now);

/// How long to wait before the next attempt. The backoff doubles with each failure, up to `max_backoff`. A
/// jitter derived from `jitter_seed` shortens it by up to a quarter. The wait ends no later than the time to
/// give up.
[[nodiscard]] Duration backoff_after(const Retry& retry, const Failures& failures, WallTime now,
                                     std::uint64_t jitter_seed);

/// The longest time for which a record is retried before the engine gives up, if the attempts themselves take
/// no time. Empty if there is no retry limit.
[[nodiscard]] std::optional<Duration> time_to_give_up(const Retry& retry);

}  // namespace tarry::core
