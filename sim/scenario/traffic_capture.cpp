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

constexpr int deepest = 32;
constexpr std::int64_t latest_ms = std::int64_t{1} << 50;

// kcat writes a record's bytes as they are, UTF-8 or not. Each past ASCII goes through the parser as a
// character of its own from the private use area: U+F780 to U+F7FF.
std::string disguised(std::string_view line) {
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

std::string unmasked(std::string_view text) {
  std::string bytes;
  while (!text.empty()) {
    const bool masked = text.starts_with("\xEF\x9E") || text.starts_with("\xEF\x9F");
    bytes += masked ? static_cast<char>(text[2] | (text[1] == '\x9F' ? 0x40 : 0)) : text[0];
    text.remove_prefix(masked ? 3 : 1);
  }
  return bytes;
}

// With a schema registry, kcat writes a value as the JSON that it stands for.
Bytes bytes_of(const Json& value) {
  if (value.is_null()) return std::nullopt;
  return unmasked(value.is_string() ? value.get_ref<const std::string&>() : value.dump());
}

std::vector<Header> headers_of(const Json& list) {
  std::vector<Header> headers;
  if (list.is_object()) {
    for (const auto& [name, value] : list.items()) headers.push_back({unmasked(name), bytes_of(value)});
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
    if (depth > deepest) throw ConfigError{fmt::format("it is nested past the limit of {}", deepest)};
    return true;
  };
  Json json = Json::parse(disguised(line), limit_depth, false);
  if (!json.is_object() || !json.contains("payload"))
    throw ConfigError{
        R"(this is not a record as `kcat -C -J` prints it: one JSON object a line, with a "payload")"};
  return json;
}

/// -1 if it has none.
std::int64_t timestamp_of(const Json& time) {
  if (time.is_null()) return -1;
  const Json number =
      time.is_string() ? Json::parse(time.get_ref<const std::string&>(), nullptr, false) : time;
  if (!number.is_number() || number > latest_ms || number < -1)
    throw ConfigError{R"("ts" must be milliseconds since 1970)"};
  // As seconds these run from 2001 to 2286, and as milliseconds they are all in 1970.
  if (number >= 1'000'000'000 && number < 10'000'000'000)
    throw ConfigError{R"("ts" looks like seconds since 1970, and must be milliseconds)"};
  return number;
}

}  // namespace

TrafficCapture read_traffic_capture(const std::filesystem::path& file) {
  const std::string text = config::read_text(file, limits::dump_bytes);
  TrafficCapture dump{std::filesystem::absolute(file).lexically_normal(), {}};
  std::map<std::string, Duration> latest;  // By partition.
  std::size_t number = 1;
  try {
    for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end + 1, ++number) {
      end = std::min(text.find('\n', begin), text.size());
      const std::string_view line = trim(std::string_view{text}.substr(begin, end - begin));
      if (line.empty() || line.starts_with("% ")) continue;  // kcat's own remarks.
      Json json = parse_line(line);
      Duration& time = latest[json["topic"].dump() + json["partition"].dump()];
      time = std::max<Duration>(time, std::chrono::milliseconds{timestamp_of(json["ts"])});
      dump.entries.push_back({time,
                              {.key = bytes_of(json["key"]),
                               .value = bytes_of(json["payload"]),
                               .headers = headers_of(json["headers"])}});
      if (std::cmp_greater(dump.entries.back().record.size(), limits::record_size) ||
          std::ssize(dump.entries) > limits::records)
        throw ConfigError{
            fmt::format("past the simulator's limit of {} records, of 4MiB each", limits::records)};
    }
    if (dump.entries.empty()) throw ConfigError{"it has no record"};
  } catch (const ConfigError& error) {
    throw ConfigError{fmt::format("{}:{}: {}", file.string(), number, error.what())};
  }
  std::ranges::stable_sort(dump.entries, {}, &TrafficCapture::Entry::after);
  // Those before the first timestamp go with it.
  const auto first =
      std::ranges::upper_bound(dump.entries, Duration::zero(), {}, &TrafficCapture::Entry::after);
  const Duration origin = first == dump.entries.end() ? Duration::zero() : first->after;
  for (TrafficCapture::Entry& entry : dump.entries)
    entry.after = std::max(entry.after - origin, Duration::zero());
  return dump;
}

}  // namespace tarry::sim
