#include "engine/sinks/http/status.hpp"

#include <algorithm>
#include <array>

namespace tarry::sinks::http {

core::SendOutcome outcome_of(long status, bool has_retry_after) {
  if (status / 100 == 2) return core::SendOutcome::accepted;
  constexpr std::array not_now{401L, 403L, 407L, 429L};
  if (has_retry_after || std::ranges::count(not_now, status) > 0) return core::SendOutcome::deferred;
  // These statuses point to a problem with the endpoint rather than with the record.
  constexpr std::array retried{404L, 405L, 408L, 409L, 410L, 415L, 421L, 425L};
  const bool is_permanent = status / 100 == 4 && std::ranges::count(retried, status) == 0;
  return is_permanent ? core::SendOutcome::refused : core::SendOutcome::failed;
}

}  // namespace tarry::sinks::http
