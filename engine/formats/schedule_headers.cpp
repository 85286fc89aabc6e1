#include "engine/formats/schedule_headers.hpp"

#include <fmt/core.h>
#include <openssl/evp.h>

#include <algorithm>
#include <boost/endian/conversion.hpp>
#include <ranges>
#include <utility>

#include "engine/base/target.hpp"
#include "engine/base/text.hpp"
#include "engine/base/units.hpp"
#include "engine/formats/rfc3339.hpp"

namespace tarry::formats {
namespace {

using std::chrono::milliseconds;
using std::chrono::seconds;

constexpr std::string_view spring_header = "retry_topic-backoff-timestamp";
constexpr std::string_view etf1_epoch_header = "scheduler-epoch";
constexpr std::string_view etf1_topic_header = "scheduler-target-topic";
constexpr std::string_view etf1_key_header = "scheduler-target-key";

/// Thrown, only within this file, for an unreadable record.
struct ParseError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Returns null if no header has that name.
const Header* find_first(auto&& headers, std::string_view name) {
  const auto found = std::ranges::find(headers, name, &Header::name);
  return found == std::ranges::end(headers) ? nullptr : &*found;
}

const Header* find_last(const Record& record, std::string_view name) {
  return find_first(record.headers | std::views::reverse, name);
}

std::string_view text_of(const Header& header) { return header.value ? trim(*header.value) : ""; }

// A collision would cancel an unrelated schedule, so the hash is a cryptographic one.
CancelKey make_cancel_key(const Bytes& key, std::string_view id) {
  const std::string text = fmt::format("{}:{}{}", key ? std::ssize(*key) : -1, key.value_or(""), id);
  std::array<std::uint8_t, EVP_MAX_MD_SIZE> digest{};
  if (EVP_Digest(text.data(), text.size(), digest.data(), nullptr, EVP_sha256(), nullptr) != 1)
    throw std::runtime_error{"OpenSSL cannot compute SHA-256"};
  CancelKey cancel_key{};
  std::copy_n(digest.begin(), cancel_key.size(), cancel_key.begin());
  return cancel_key;
}

/// Accepts only the years 1973 to 5138. That range spans a factor of 1,000, so a current time that was
/// written in the wrong unit falls outside it.
template <typename Unit>
Timestamp since_epoch(std::string_view what, std::int64_t count) {
  constexpr std::int64_t minimum = Unit{seconds{100'000'000}}.count();
  if (count >= minimum && count < 1000 * minimum) return Timestamp{Unit{count}};
  throw ParseError{fmt::format("{} is {}, which is plainly not {} since 1970", what, count,
                               std::is_same_v<Unit, seconds> ? "seconds" : "milliseconds")};
}

Timestamp absolute_due(const Header& header) {
  const std::string_view text = text_of(header);
  if (const auto count = parse_number<std::int64_t>(text))
    return since_epoch<milliseconds>(header.name, *count);
  if (const auto time = parse_rfc3339(text)) {
    if (*time > Timestamp{}) return *time;
    throw ParseError{
        fmt::format("{} is {}, which is how a time that was never set looks", header.name, quote(text))};
  }
  throw ParseError{
      fmt::format("{} is {}, neither milliseconds since 1970 nor a time such as 2031-03-01T14:30:00Z",
                  header.name, quote(text))};
}

Timestamp relative_due(const Header& header, const Record& record) {
  if (!record.timestamp)
    throw ParseError{fmt::format("it has no timestamp for {} to count from", header.name)};
  const Timestamp timestamp =
      since_epoch<milliseconds>("its timestamp", timestamp_of(record).time_since_epoch().count());
  try {
    const Duration delay = parse_duration(text_of(header));
    // A negative delay is allowed, because a producer that computes "due time minus now" can get one.
    return std::max(timestamp + std::chrono::ceil<milliseconds>(delay), Timestamp{milliseconds{1}});
  } catch (const ConfigError& error) {
    throw ParseError{fmt::format("{}: {}", header.name, error.what())};
  }
}

CancelKey cancel_key_from(const Header& header, const Record& record) {
  if (text_of(header).empty()) throw ParseError{fmt::format("{} is empty", header.name)};
  return make_cancel_key(record.key, text_of(header));
}

void read_tarry(const Record& record, ScheduleRequest& request) {
  const Header* due = find_last(record, due_header);
  const Header* delay = find_last(record, delay_header);
  if (const Header* cancel = find_last(record, cancel_header)) {
    if (due != nullptr || delay != nullptr)
      throw ParseError{fmt::format("it has both {} and a due time", cancel_header)};
    request.cancel_key = cancel_key_from(*cancel, record);
    request.is_cancel = true;
    return;
  }
  if (const Header* id = find_last(record, id_header)) request.cancel_key = cancel_key_from(*id, record);
  if (due == nullptr && delay == nullptr)
    throw ParseError{fmt::format("it has neither {} nor {}", due_header, delay_header)};
  // A consumer may copy a forwarded record's headers, and add a new time after them.
  const bool due_is_last = delay == nullptr || (due != nullptr && due > delay);
  request.due = due_is_last ? absolute_due(*due) : relative_due(*delay, record);
}

// Spring writes the time with Java's BigInteger.toByteArray: big-endian, signed, and in as few bytes as
// possible.
void read_spring(const Record& record, ScheduleRequest& request) {
  const Header* header = find_last(record, spring_header);
  if (header == nullptr) throw ParseError{fmt::format("it has no {}", spring_header)};
  const std::string bytes = header->value.value_or("");
  if (bytes.empty() || bytes.size() > sizeof(std::int64_t))
    throw ParseError{fmt::format("{} is {}, not a number of 1 to 8 bytes", spring_header, quote(bytes))};
  std::array<unsigned char, sizeof(std::int64_t)> sign_extended{};
  if (static_cast<signed char>(bytes.front()) < 0) sign_extended.fill(0xFF);
  std::ranges::copy_backward(bytes, sign_extended.end());
  request.due = since_epoch<milliseconds>(header->name, boost::endian::load_big_s64(sign_extended.data()));
}

void read_etf1(const Route& route, const Record& record, ScheduleRequest& request) {
  if (!record.key || trim(*record.key).empty()) throw ParseError{"it has no key, which is its schedule's id"};
  request.cancel_key = make_cancel_key(record.key, "");
  request.is_cancel = !record.value;
  if (request.is_cancel) return;
  const Header* epoch = find_first(record.headers, etf1_epoch_header);
  if (epoch == nullptr) throw ParseError{fmt::format("it has no {}", etf1_epoch_header)};
  const std::optional<std::int64_t> count = parse_number<std::int64_t>(text_of(*epoch));
  if (!count)
    throw ParseError{
        fmt::format("{} is {}, not seconds since 1970", etf1_epoch_header, quote(text_of(*epoch)))};
  const Timestamp due = since_epoch<seconds>(epoch->name, *count);
  const Header* target = find_first(record.headers, etf1_topic_header);
  if (const std::string_view topic = target != nullptr ? text_of(*target) : "";
      !topic.empty() && topic != target_topic(route)) {
    if (std::ranges::count(route.targets, topic) == 0)
      throw ParseError{
          fmt::format("{} is {}, which is not among the route's `targets`", etf1_topic_header, quote(topic))};
    if (has_kafka_target(route)) request.topic = topic;
  }
  request.due = due;
}

/// As etf1's scheduler does, replaces the record's key (its schedule id) by the key that a header gives.
Record rewrite_etf1(const Route& route, Record record) {
  const Header* key = find_first(record.headers, etf1_key_header);
  Bytes id = std::exchange(record.key, key != nullptr ? key->value : std::nullopt);
  const auto timestamp =
      std::chrono::floor<seconds>(record.timestamp.value_or(WallTime{}).time_since_epoch());
  record.headers.insert(record.headers.end(), {{"scheduler-timestamp", std::to_string(timestamp.count())},
                                               {"scheduler-key", std::move(id)},
                                               {"scheduler-topic", route.from}});
  return record;
}

ScheduleRequest read(const Route& route, const Record& record) {
  ScheduleRequest request;
  try {
    if (record.has_damaged_headers) throw ParseError{"its headers cannot be parsed"};
    if (route.schedule == Schedule::tarry) read_tarry(record, request);
    if (route.schedule == Schedule::spring) read_spring(record, request);
    if (route.schedule == Schedule::etf1) read_etf1(route, record, request);
  } catch (const ParseError& error) {
    request.parse_error = error.what();
  }
  return request;
}

}  // namespace

ScheduleName name_of_schedule(Schedule format, const Record& record) {
  if (format == Schedule::etf1) {
    const Header* key = find_first(record.headers, etf1_key_header);
    return {key != nullptr ? key->value : std::nullopt, record.key};
  }
  const Header* id = format == Schedule::tarry ? find_last(record, id_header) : nullptr;
  return {record.key, id != nullptr ? Bytes{text_of(*id)} : std::nullopt};
}

Record as_schedule(Schedule format, Record record, const Bytes& id, Timestamp due) {
  const auto replace = [&](std::string_view name, Bytes value) {
    std::erase_if(record.headers, [&](const Header& header) { return header.name == name; });
    if (value) record.headers.push_back({std::string{name}, std::move(value)});
  };
  if (format == Schedule::tarry) {
    replace(delay_header, std::nullopt);
    replace(due_header, std::to_string(due.time_since_epoch().count()));
    replace(id_header, id);
  } else if (format == Schedule::spring) {
    if (id) throw ConfigError{R"(a schedule has no id under schedule = "spring")"};
    std::array<unsigned char, sizeof(std::int64_t)> bytes{};
    boost::endian::store_big_s64(bytes.data(), due.time_since_epoch().count());
    replace(spring_header, std::string{bytes.begin(), bytes.end()});
  } else {
    if (!id) throw ConfigError{R"(a schedule needs an id under schedule = "etf1")"};
    replace(etf1_epoch_header, std::to_string(std::chrono::ceil<seconds>(due).time_since_epoch().count()));
    replace(etf1_key_header, std::exchange(record.key, id));
  }
  return record;
}

HeaderFormat header_format_of(const Route& route) {
  HeaderFormat header_format{[route](const Record& record) { return read(route, record); }};
  if (route.schedule == Schedule::etf1)
    header_format.rewrite = [route](const Record& record) { return rewrite_etf1(route, record); };
  return header_format;
}

}  // namespace tarry::formats
