#include "engine/sinks/http/status.hpp"

#include <algorithm>
#include <array>

namespace tarry::sinks::http {

core::SendOutcome outcome_of(long status, bool has_retry_after) {
  if (status / 100 == 2) return core::SendOutcome::accepted;
  // These statuses point to a problem with the endpoint rather than with the record.
  constexpr std::array retried{401L, 403L, 404L, 405L, 407L, 408L, 409L, 410L, 415L, 421L, 425L, 429L};
  const bool is_permanent = status / 100 == 4 && !has_retry_after && std::ranges::count(retried, status) == 0;
  return is_permanent ? core::SendOutcome::refused : core::SendOutcome::failed;
}

}  // namespace tarry::sinks::http
