#include "engine/base/units.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <span>

#include "engine/base/text.hpp"

namespace tarry {
namespace {

struct Unit {
  std::string_view symbol;
  std::string_view other_names;  ///< In lower case. Each name has a space before and after it.
  std::int64_t scale;            ///< In microseconds or in bytes.
};

constexpr std::array time_units{
    Unit{"d", " day days ", 86'400'000'000},
    Unit{"h", " hr hrs hour hours ", 3'600'000'000},
    Unit{"m", " min mins minute minutes ", 60'000'000},
    Unit{"s", " sec secs second seconds ", 1'000'000},
    Unit{"ms", " msec millis millisecond milliseconds ", 1'000},
    Unit{"us", " µs μs usec micros microsecond microseconds ", 1},
};

constexpr std::array size_units{
    Unit{"GiB", " gi ", 1 << 30}, Unit{"MiB", " mi ", 1 << 20},  Unit{"KiB", " ki ", 1 << 10},
    Unit{"B", " byte bytes ", 1}, Unit{"GB", "", 1'000'000'000}, Unit{"MB", "", 1'000'000},
    Unit{"kB", "", 1'000},
};

constexpr std::string_view number_characters = "0123456789.";

std::optional<std::int64_t> scale_of(std::string_view name, std::span<const Unit> units) {
  const std::string padded = fmt::format(" {} ", name);
  for (const Unit& unit : units) {
    if (lower_case(unit.symbol) == name || unit.other_names.find(padded) != std::string_view::npos) {
      return unit.scale;
    }
  }
  return std::nullopt;
}

/// Parses one or more pairs of a number and a unit, and adds them up. Each unit must be smaller than the
/// last.
std::optional<long double> parse_quantity(std::string_view text, std::span<const Unit> units) {
  long double total = 0;
  std::optional<std::int64_t> previous;
  do {
    double number = 0;
    const std::string_view digits = text.substr(0, text.find_first_not_of(number_characters));
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number, std::chars_format::fixed);
    if (error != std::errc{} || end != digits.end()) return std::nullopt;
    text.remove_prefix(digits.size());

    const std::string_view name = text.substr(0, text.find_first_of(number_characters));
    const std::optional<std::int64_t> scale = scale_of(trim(name), units);
    if (!scale || (previous && *scale >= *previous)) return std::nullopt;
    text.remove_prefix(name.size());
    total += static_cast<long double>(number) * static_cast<long double>(*scale);
    previous = scale;
  } while (!text.empty());
  return total;
}

/// Turns ISO 8601's "p1dt2h" into "1d2h", and returns any other text unchanged. An "m" before the "t" means
/// months, which have no fixed length, so such text is also left unchanged and is then refused.
std::string from_iso_8601(std::string text) {
  const std::size_t time_designator = text.find('t');
  if (!text.starts_with('p') || text.find('m') < time_designator) return text;
  if (time_designator != std::string::npos) text.erase(time_designator, 1);
  return text.substr(1);
}

bool is_bare_number(std::string_view text) {
  return !text.empty() && text.find_first_not_of(number_characters) == std::string_view::npos;
}

}  // namespace

Duration parse_duration(std::string_view text) {
  std::string_view rest = trim(text);
  const bool negative = rest.starts_with('-');
  if (negative || rest.starts_with('+')) rest.remove_prefix(1);
  if (rest == "0") return {};
  if (is_bare_number(rest)) {
    throw ConfigError{fmt::format("{} has no unit; write {} or {}", quote(text),
                                  quote(fmt::format("{}s", trim(text))),
                                  quote(fmt::format("{}ms", trim(text))))};
  }
  const std::optional<long double> total = parse_quantity(from_iso_8601(lower_case(rest)), time_units);
  if (!total) {
    throw ConfigError{
        fmt::format(R"({} is not a duration, such as "20ms", "30s", "1h30m" or "7d")", quote(text))};
  }
  if (*total > static_cast<long double>(max_duration.count())) {
    throw ConfigError{fmt::format("{} is past the limit of 100 years", quote(text))};
  }
  return Duration{std::llround(negative ? -*total : *total)};
}

std::string format_duration(Duration duration) {
  if (duration == Duration::zero()) return "0s";
  std::string text = duration < Duration::zero() ? "-" : "";
  std::int64_t rest = std::abs(duration.count());
  for (const Unit& unit : time_units) {
    if (rest >= unit.scale) text += fmt::format("{}{}", rest / unit.scale, unit.symbol);
    rest %= unit.scale;
  }
  return text;
}

std::size_t parse_size(std::string_view text) {
  const std::string rest = lower_case(trim(text));
  const std::optional<long double> total =
      parse_quantity(is_bare_number(rest) ? rest + "b" : rest, size_units);
  if (!total) throw ConfigError{fmt::format(R"({} is not a size, such as "512KiB" or "64MiB")", quote(text))};
  if (*total > 0x1p40L) throw ConfigError{fmt::format("{} is past the limit of 1024GiB", quote(text))};
  return static_cast<std::size_t>(std::llround(*total));
}

std::string format_size(std::size_t bytes) {
  const auto size = static_cast<std::int64_t>(bytes);
  const Unit& unit = *std::ranges::find_if(size_units, [&](const Unit& u) { return size % u.scale == 0; });
  return fmt::format("{}{}", size / unit.scale, unit.symbol);
}

}  // namespace tarry
