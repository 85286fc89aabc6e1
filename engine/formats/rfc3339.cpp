#include "engine/formats/rfc3339.hpp"

#include <algorithm>

namespace tarry::formats {
namespace {

using namespace std::chrono;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Each '#' of the shape stands for a digit.
bool fits(std::string_view text, std::string_view shape) {
  return std::ranges::equal(text, shape,
                            [](char c, char wanted) { return wanted == '#' ? is_digit(c) : c == wanted; });
}

int number_in(std::string_view digits) {
  int number = 0;
  for (const char digit : digits) number = (10 * number) + (digit - '0');
  return number;
}

std::optional<minutes> hours_and_minutes(std::string_view text) {
  if (!fits(text, "##:##") || number_in(text.substr(0, 2)) > 23 || number_in(text.substr(3)) > 59)
    return std::nullopt;
  return hours{number_in(text.substr(0, 2))} + minutes{number_in(text.substr(3))};
}

std::optional<minutes> zone_offset(std::string_view text) {
  if (text == "Z" || text == "z") return minutes{0};
  if (!text.starts_with('+') && !text.starts_with('-')) return std::nullopt;
  const std::optional<minutes> offset = hours_and_minutes(text.substr(1));
  return offset && text.starts_with('-') ? -*offset : offset;
}

/// Takes ".123456" off the front, if there is such.
milliseconds take_fraction(std::string_view& text) {
  if (!fits(text.substr(0, 2), ".#")) return {};
  std::string digits{text.substr(1, text.find_first_not_of("0123456789", 1) - 1)};
  text.remove_prefix(1 + digits.size());
  const bool has_more = digits.find_first_not_of('0', 3) != std::string::npos;
  digits.resize(3, '0');
  return milliseconds{number_in(digits) + (has_more ? 1 : 0)};
}

}  // namespace

std::optional<Timestamp> parse_rfc3339(std::string_view text) {
  constexpr std::size_t whole_seconds = sizeof "2031-03-01T14:30:00" - 1;
  if (text.size() <= whole_seconds || !fits(text.substr(0, 10), "####-##-##") ||
      std::string_view{"Tt "}.find(text[10]) == std::string_view::npos || !fits(text.substr(16, 3), ":##")) {
    return std::nullopt;
  }
  const year_month_day date =
      year{number_in(text.substr(0, 4))} / number_in(text.substr(5, 2)) / number_in(text.substr(8, 2));
  const std::optional<minutes> time = hours_and_minutes(text.substr(11, 5));
  const seconds second{number_in(text.substr(17, 2))};
  text.remove_prefix(whole_seconds);
  const milliseconds fraction = take_fraction(text);
  const std::optional<minutes> offset = zone_offset(text);
  if (!date.ok() || !time || second.count() > 60 || !offset) return std::nullopt;
  return sys_days{date} + *time + second + fraction - *offset;
}

}  // namespace tarry::formats
