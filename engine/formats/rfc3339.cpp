#include "engine/formats/rfc3339.hpp"

#include <absl/strings/ascii.h>
#include <absl/time/time.h>

#include <algorithm>
#include <array>
#include <string>

#include "engine/base/text.hpp"

namespace tarry::formats {
namespace {

using std::chrono::milliseconds;

constexpr std::size_t date_size = std::string_view{"2031-03-01"}.size();
constexpr std::size_t date_and_time_size = std::string_view{"2031-03-01T14:30:00"}.size();

/// absl::ParseTime also accepts text that RFC 3339 does not: surrounding whitespace, "infinite-future",
/// fields with too few or too many digits, and zones such as "+08".
bool has_rfc3339_layout(std::string text) {
  constexpr std::array<std::string_view, 3> layouts{"0000-00-00T00:00:00Z", "0000-00-00T00:00:00+00:00",
                                                    "0000-00-00T00:00:00-00:00"};
  std::ranges::replace_if(text, absl::ascii_isdigit, '0');
  return std::ranges::count(layouts, text) > 0;
}

/// Removes the fraction of a second from the text, and returns it rounded up. absl::ParseTime would round
/// down: it drops what is below a quarter of a nanosecond, and the whole fraction of a leap second.
milliseconds take_fraction(std::string& text) {
  constexpr std::size_t first_digit = date_and_time_size + 1;
  if (text[date_and_time_size] != '.') return {};
  std::string digits =
      text.substr(first_digit, text.find_first_not_of("0123456789", first_digit) - first_digit);
  if (digits.empty()) return {};
  text.erase(date_and_time_size, 1 + digits.size());
  const bool round_up = digits.find_first_not_of('0', 3) != std::string::npos;
  digits.resize(3, '0');
  return milliseconds{parse_number<int>(digits).value_or(0) + (round_up ? 1 : 0)};
}

}  // namespace

std::optional<Timestamp> parse_rfc3339(std::string_view text) {
  if (text.size() <= date_and_time_size) return std::nullopt;
  std::string normalized = absl::AsciiStrToUpper(std::string{text});
  if (normalized[date_size] == ' ') normalized[date_size] = 'T';
  const milliseconds fraction = take_fraction(normalized);
  absl::Time time;
  if (!has_rfc3339_layout(normalized) || !absl::ParseTime(absl::RFC3339_full, normalized, &time, nullptr))
    return std::nullopt;
  return Timestamp{milliseconds{absl::ToUnixMillis(time)} + fraction};
}

std::string format_rfc3339(Timestamp time) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", absl::FromUnixMillis(time.time_since_epoch().count()),
                          absl::UTCTimeZone());
}

}  // namespace tarry::formats
