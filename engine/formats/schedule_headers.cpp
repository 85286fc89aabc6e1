#include "engine/formats/schedule_headers.hpp"

#include <fmt/core.h>
#include <openssl/evp.h>

#include <algorithm>
#include <charconv>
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
constexpr std::string_view etf1_epoch = "scheduler-epoch";
constexpr std::string_view etf1_topic = "scheduler-target-topic";
constexpr std::string_view etf1_key = "scheduler-target-key";

struct Defect : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Null if there is none of that name.
const Header* first_of(auto&& headers, std::string_view name) {
  const auto found = std::ranges::find(headers, name, &Header::name);
  return found == std::ranges::end(headers) ? nullptr : &*found;
}

const Header* last_of(const Record& record, std::string_view name) {
  return first_of(record.headers | std::views::reverse, name);
}

std::string_view text_of(const Header& header) { return header.value ? trim(*header.value) : ""; }

// A collision would cancel a stranger's record, so the hash is one for which nobody can make one.
CancelKey name_of(const Bytes& key, std::string_view id) {
  const std::string text = fmt::format("{}:{}{}", key ? std::ssize(*key) : -1, key.value_or(""), id);
  std::array<std::uint8_t, EVP_MAX_MD_SIZE> digest{};
  if (EVP_Digest(text.data(), text.size(), digest.data(), nullptr, EVP_sha256(), nullptr) != 1)
    throw std::runtime_error{"OpenSSL cannot compute SHA-256"};
  CancelKey name{};
  std::copy_n(digest.begin(), name.size(), name.begin());
  return name;
}

std::optional<std::int64_t> whole_number(std::string_view text) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc{} && end == text.end() ? std::optional{number} : std::nullopt;
}

/// The years 1973 to 5138 span a factor of 1,000, so that today's time in any other unit lies outside them.
template <typename Unit>
Timestamp since_epoch(std::string_view what, std::int64_t count) {
  constexpr std::int64_t least = Unit{seconds{100'000'000}}.count();
  if (count >= least && count < 1000 * least) return Timestamp{Unit{count}};
  throw Defect{fmt::format("{} is {}, which is plainly not {} since 1970", what, count,
                           std::is_same_v<Unit, seconds> ? "seconds" : "milliseconds")};
}

Timestamp absolute_due(const Header& header) {
  const std::string_view text = text_of(header);
  if (const auto count = whole_number(text)) return since_epoch<milliseconds>(header.name, *count);
  if (const auto time = parse_rfc3339(text)) {
    if (*time > Timestamp{}) return *time;
    throw Defect{
        fmt::format("{} is {}, which is how a time that was never set looks", header.name, quote(text))};
  }
  throw Defect{
      fmt::format("{} is {}, neither milliseconds since 1970 nor a time such as 2031-03-01T14:30:00Z",
                  header.name, quote(text))};
}

Timestamp relative_due(const Header& header, const Record& record) {
  if (!record.timestamp) throw Defect{fmt::format("it has no timestamp for {} to count from", header.name)};
  const Timestamp stamp =
      since_epoch<milliseconds>("its timestamp", timestamp_of(record).time_since_epoch().count());
  try {
    const Duration delay = parse_duration(text_of(header));
    // A producer that subtracts two times gets a negative delay for one in the past.
    return std::max(stamp + std::chrono::ceil<milliseconds>(delay), Timestamp{milliseconds{1}});
  } catch (const ConfigError& error) {
    throw Defect{fmt::format("{}: {}", header.name, error.what())};
  }
}

CancelKey name_in(const Header& header, const Record& record) {
  if (text_of(header).empty()) throw Defect{fmt::format("{} is empty", header.name)};
  return name_of(record.key, text_of(header));
}

void read_tarry(const Record& record, ScheduleRequest& reading) {
  const Header* due = last_of(record, due_header);
  const Header* delay = last_of(record, delay_header);
  if (const Header* cancel = last_of(record, cancel_header)) {
    if (due != nullptr || delay != nullptr)
      throw Defect{fmt::format("it has both {} and a due time", cancel_header)};
    reading.cancel_key = name_in(*cancel, record);
    reading.is_cancel = true;
    return;
  }
  if (const Header* id = last_of(record, id_header)) reading.cancel_key = name_in(*id, record);
  if ((due == nullptr) == (delay == nullptr))
    throw Defect{
        fmt::format(fmt::runtime(due == nullptr ? "it has neither {} nor {}" : "it has both {} and {}"),
                    due_header, delay_header)};
  reading.due = due != nullptr ? absolute_due(*due) : relative_due(*delay, record);
}

// Java's BigInteger.toByteArray: big-endian, signed, and as short as it can be.
void read_spring(const Record& record, ScheduleRequest& reading) {
  const Header* header = last_of(record, spring_header);
  if (header == nullptr) throw Defect{fmt::format("it has no {}", spring_header)};
  const std::string bytes = header->value.value_or("");
  if (bytes.empty() || bytes.size() > sizeof(std::int64_t))
    throw Defect{fmt::format("{} is {}, not a number of 1 to 8 bytes", spring_header, quote(bytes))};
  std::uint64_t number = static_cast<signed char>(bytes.front()) < 0 ? UINT64_MAX : 0;
  for (const char byte : bytes) number = (number << 8U) | static_cast<unsigned char>(byte);
  reading.due = since_epoch<milliseconds>(header->name, static_cast<std::int64_t>(number));
}

void read_etf1(const Route& route, const Record& record, ScheduleRequest& reading) {
  if (!record.key || trim(*record.key).empty()) throw Defect{"it has no key, which is its schedule's id"};
  reading.cancel_key = name_of(record.key, "");
  reading.is_cancel = !record.value;
  if (reading.is_cancel) return;
  const Header* epoch = first_of(record.headers, etf1_epoch);
  if (epoch == nullptr) throw Defect{fmt::format("it has no {}", etf1_epoch)};
  const std::optional<std::int64_t> count = whole_number(text_of(*epoch));
  if (!count)
    throw Defect{fmt::format("{} is {}, not seconds since 1970", etf1_epoch, quote(text_of(*epoch)))};
  const Timestamp due = since_epoch<seconds>(epoch->name, *count);
  const Header* target = first_of(record.headers, etf1_topic);
  if (const std::string_view topic = target != nullptr ? text_of(*target) : "";
      !topic.empty() && topic != route.to) {
    if (std::ranges::count(route.targets, topic) == 0)
      throw Defect{
          fmt::format("{} is {}, which is not among the route's `targets`", etf1_topic, quote(topic))};
    if (has_kafka_target(route)) reading.topic = topic;
  }
  reading.due = due;
}

Record rewrite_etf1(const Route& route, Record record) {
  const Header* key = first_of(record.headers, etf1_key);
  Bytes id = std::exchange(record.key, key != nullptr ? key->value : std::nullopt);
  const auto stamp = std::chrono::floor<seconds>(record.timestamp.value_or(WallTime{}).time_since_epoch());
  record.headers.insert(record.headers.end(), {{"scheduler-timestamp", std::to_string(stamp.count())},
                                               {"scheduler-key", std::move(id)},
                                               {"scheduler-topic", route.from}});
  return record;
}

ScheduleRequest read(const Route& route, const Record& record) {
  ScheduleRequest reading;
  try {
    if (route.schedule == Schedule::tarry) read_tarry(record, reading);
    if (route.schedule == Schedule::spring) read_spring(record, reading);
    if (route.schedule == Schedule::etf1) read_etf1(route, record, reading);
  } catch (const Defect& parse_error) {
    reading.parse_error = parse_error.what();
  }
  return reading;
}

}  // namespace

HeaderFormat header_format_of(const Route& route) {
  HeaderFormat header_format{[route](const Record& record) { return read(route, record); }};
  if (route.schedule == Schedule::etf1)
    header_format.rewrite = [route](const Record& record) { return rewrite_etf1(route, record); };
  return header_format;
}

}  // namespace tarry::formats
