#include "sim/scenario/traffic_capture.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <utility>

#include "engine/base/text.hpp"
#include "engine/config/text_file.hpp"
#include "sim/scenario/limits.hpp"
#include "tarry/config.hpp"

namespace tarry::sim {
namespace {

using Json = nlohmann::ordered_json;

constexpr int max_json_depth = 32;
constexpr std::int64_t max_timestamp_ms = std::int64_t{1} << 50;

/// kcat writes a record's bytes unchanged, but the JSON parser accepts only UTF-8. So each byte above 0x7F is
/// replaced with a character from Unicode's private use area, U+F780 to U+F7FF, before the line is parsed.
std::string escape_high_bytes(std::string_view line) {
  std::string text;
  for (const char c : line) {
    if (const auto byte = static_cast<unsigned char>(c); byte >= 0x80U) {
      text += {'\xEF', static_cast<char>(0x9CU | (byte >> 6U)), static_cast<char>(byte & 0xBFU)};
    } else {
      text += c;
    }
  }
  return text;
}

/// Reverses `escape_high_bytes`.
std::string unescape_high_bytes(std::string_view text) {
  std::string bytes;
  while (!text.empty()) {
    const bool escaped = text.starts_with("\xEF\x9E") || text.starts_with("\xEF\x9F");
    bytes += escaped ? static_cast<char>(text[2] | (text[1] == '\x9F' ? 0x40 : 0)) : text[0];
    text.remove_prefix(escaped ? 3 : 1);
  }
  return bytes;
}

/// With a schema registry, kcat writes a decoded value as JSON rather than as a string. The JSON text then
/// serves as the bytes.
Bytes bytes_of(const Json& value) {
  if (value.is_null()) return std::nullopt;
  return unescape_high_bytes(value.is_string() ? value.get_ref<const std::string&>() : value.dump());
}

std::vector<Header> headers_of(const Json& list) {
  std::vector<Header> headers;
  if (list.is_object()) {
    for (const auto& [name, value] : list.items())
      headers.push_back({unescape_high_bytes(name), bytes_of(value)});
  } else if (!list.is_null()) {
    if (!list.is_array() || list.size() % 2 != 0)
      throw ConfigError{R"("headers" must be names and values in turn)"};
    for (std::size_t i = 0; i < list.size(); i += 2)
      headers.push_back({bytes_of(list[i]).value_or(""), bytes_of(list[i + 1])});
  }
  return headers;
}

Json parse_line(std::string_view line) {
  if (std::ssize(line) > 8 * limits::record_size)
    throw ConfigError{"the record is past the simulator's limit of 4MiB"};
  const auto limit_depth = [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    if (depth > max_json_depth)
      throw ConfigError{fmt::format("it is nested past the limit of {}", max_json_depth)};
    return true;
  };
  Json json = Json::parse(escape_high_bytes(line), limit_depth, false);
  if (!json.is_object() || !json.contains("payload"))
    throw ConfigError{R"(this is not a record as `kcat -C -J` prints it: a JSON object with a "payload")"};
  return json;
}

/// The length of the first record, which is one line unless a tool such as jq has spread it over several.
std::size_t record_length(std::string_view text) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '\n' && (depth <= 0 || in_string)) return at;
    if (in_string && c == '\\') ++at;
    if (c == '"') in_string = !in_string;
    if (!in_string) depth += (c == '{' ? 1 : 0) - (c == '}' ? 1 : 0);
  }
  return text.size();
}

/// Returns milliseconds since 1970, or -1 if the record has no timestamp.
std::int64_t timestamp_of(const Json& time) {
  if (time.is_null()) return -1;
  const Json number =
      time.is_string() ? Json::parse(time.get_ref<const std::string&>(), nullptr, false) : time;
  if (!number.is_number() || number > max_timestamp_ms || number < -1)
    throw ConfigError{R"("ts" must be milliseconds since 1970)"};
  // Read as seconds, these numbers cover 2001 to 2286. Read as milliseconds, they all fall in 1970.
  if (number >= 1'000'000'000 && number < 10'000'000'000)
    throw ConfigError{R"("ts" looks like seconds since 1970, and must be milliseconds)"};
  return number;
}

}  // namespace

TrafficCapture read_traffic_capture(const std::filesystem::path& file, const Route* schedule_route) {
  const std::string text = config::read_text(file, limits::capture_bytes);
  TrafficCapture capture{std::filesystem::absolute(file).lexically_normal(), {}};
  std::map<std::string, Duration> latest_by_partition;
  std::size_t line_number = 1;
  try {
    for (std::string_view rest = text, whole; !rest.empty();
         line_number += 1 + static_cast<std::size_t>(std::ranges::count(whole, '\n'))) {
      whole = rest.substr(0, record_length(rest));
      rest.remove_prefix(std::min(whole.size() + 1, rest.size()));
      const std::string_view line = trim(whole);
      if (line.empty() || line.starts_with("% ")) continue;  // kcat starts its status lines with "% ".
      Json json = parse_line(line);
      Duration& time = latest_by_partition[json["topic"].dump() + json["partition"].dump()];
      const std::chrono::milliseconds timestamp{timestamp_of(json["ts"])};
      time = std::max<Duration>(time, timestamp);
      capture.entries.push_back({time,
                                 {.key = bytes_of(json["key"]),
                                  .value = bytes_of(json["payload"]),
                                  .headers = headers_of(json["headers"])}});
      if (schedule_route != nullptr)
        capture.entries.back().schedule =
            take_schedule(capture.entries.back().record, timestamp, *schedule_route);
      if (std::cmp_greater(capture.entries.back().record.size(), limits::record_size) ||
          std::ssize(capture.entries) > limits::records)
        throw ConfigError{
            fmt::format("past the simulator's limit of {} records, of 4MiB each", limits::records)};
    }
    if (capture.entries.empty()) throw ConfigError{"it has no record"};
  } catch (const ConfigError& error) {
    throw ConfigError{fmt::format("{}:{}: {}", file.string(), line_number, error.what())};
  }
  std::ranges::stable_sort(capture.entries, {}, &TrafficCapture::Entry::since_start);
  // Time starts at the first real timestamp. Records without a timestamp before it are sent at the start.
  const auto first =
      std::ranges::upper_bound(capture.entries, Duration::zero(), {}, &TrafficCapture::Entry::since_start);
  const Duration origin = first == capture.entries.end() ? Duration::zero() : first->since_start;
  for (TrafficCapture::Entry& entry : capture.entries)
    entry.since_start = std::max(entry.since_start - origin, Duration::zero());
  return capture;
}

}  // namespace tarry::sim
