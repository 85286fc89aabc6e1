#include "engine/core/dispatch/retry.hpp"

#include <algorithm>
#include <string>

namespace tarry::core {
namespace {

constexpr Duration for_ever = std::chrono::years{1000};

Duration doubled_backoff(const Retry& retry, std::int64_t failures) {
  Duration backoff = retry.backoff;
  for (; failures > 1 && backoff < retry.max_backoff; --failures) backoff *= 2;
  return std::min(backoff, retry.max_backoff);
}

}  // namespace

bool is_exhausted(const Retry& retry, const Failures& failures, WallTime now) {
  return (retry.max_attempts && failures.count >= *retry.max_attempts) ||
         (retry.give_up_after && now >= failures.since + *retry.give_up_after);
}

Duration backoff_after(const Retry& retry, const Failures& failures, WallTime now,
                       std::uint64_t jitter_seed) {
  constexpr std::int64_t steps = 1021;
  const Duration full = doubled_backoff(retry, failures.count);
  const std::uint64_t draw = hash_of(std::to_string(jitter_seed) + ' ' + std::to_string(failures.count));
  const Duration wait = full - (full / 4 * static_cast<std::int64_t>(draw % steps) / steps);
  const Duration left = retry.give_up_after ? failures.since + *retry.give_up_after - now : Duration::zero();
  return left > Duration::zero() ? std::min(wait, left) : wait;
}

std::optional<Duration> time_to_give_up(const Retry& retry) {
  if (!retry.max_attempts) return retry.give_up_after;
  Duration total{};
  std::int64_t failures = 1;
  for (; failures < *retry.max_attempts && doubled_backoff(retry, failures) < retry.max_backoff; ++failures) {
    total += doubled_backoff(retry, failures);
  }
  total += std::min(*retry.max_attempts - failures, for_ever / retry.max_backoff) * retry.max_backoff;
  return std::min(total, retry.give_up_after.value_or(total));
}

}  // namespace tarry::core
