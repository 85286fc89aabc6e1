#pragma once

#include <optional>

#include "engine/base/checkpoint.hpp"

namespace tarry::core {

[[nodiscard]] inline bool has_limit(const Retry& retry) { return retry.max_attempts || retry.give_up_after; }

[[nodiscard]] bool is_exhausted(const Retry& retry, const Failures& failures, WallTime now);

/// The wait after the last of these failures: up to a quarter less than the doubled backoff, by `salt`, and
/// never past the time to give up.
[[nodiscard]] Duration backoff_after(const Retry& retry, const Failures& failures, WallTime now,
                                     std::uint64_t salt);

/// The longest that a record can keep failing before it is given up, if its attempts take no time.
[[nodiscard]] std::optional<Duration> time_to_give_up(const Retry& retry);

}  // namespace tarry::core
