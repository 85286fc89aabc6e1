#include "sim/workload/schedule_headers.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <array>
#include <utility>

namespace tarry::sim {
namespace {

using std::chrono::milliseconds;
using std::chrono::seconds;

constexpr const char* cancel_target_header = "sim-ends";
constexpr const char* no_target_header = "sim-ends-nothing";
constexpr const char* unreadable_header = "sim-defect";
constexpr const char* spring_header = "retry_topic-backoff-timestamp";

template <typename Unit>
std::string whole_units(Duration length) {
  return std::to_string(std::chrono::floor<Unit>(length).count());
}

std::string rfc3339(Duration due, std::chrono::hours zone) {
  const seconds whole = std::chrono::floor<seconds>(due);
  return fmt::format("{:%FT%T}.{:03}{}", fmt::gmtime((whole + zone).count()), (due - whole) / milliseconds{1},
                     zone.count() == 0 ? "Z" : fmt::format("{:+03}:00", zone.count()));
}

/// Spring Kafka's form: the epoch milliseconds as the bytes of a Java BigInteger, which are big-endian and
/// signed.
std::string as_big_integer(Duration due) {
  std::string bytes;
  for (std::int64_t rest = due / milliseconds{1}; rest != 0 || (bytes.front() & 0x80) != 0; rest >>= 8)
    bytes.insert(0, 1, static_cast<char>(rest));
  return bytes;
}

Header tarry_due_header(const ScheduleSpec& spec, Random& random) {
  if (spec.delay && random.chance(0.4)) return {"tarry-delay", whole_units<milliseconds>(*spec.delay) + "ms"};
  if (random.chance(0.6)) return {"tarry-due", whole_units<milliseconds>(spec.due)};
  return {"tarry-due", rfc3339(spec.due, std::chrono::hours{static_cast<int>(random.below(5)) * 4 - 8})};
}

/// In etf1 the schedule id is the key, so the record's own key moves to a header. A null value would mean a
/// cancel.
void use_id_as_key(Record& record, const std::string& id) {
  if (const Bytes key = std::exchange(record.key, id))
    record.headers.push_back({"scheduler-target-key", key});
  record.value = record.value.value_or("");
}

Header name_cancel_target(props::RecordId id) {
  return {cancel_target_header, std::to_string(static_cast<std::uint64_t>(id))};
}

}  // namespace

void add_schedule(Record& record, const ScheduleSpec& spec, Random& random) {
  std::vector<Header>& headers = record.headers;
  if (spec.header_format == Schedule::tarry) {
    headers.push_back(tarry_due_header(spec, random));
    if (!spec.id.empty()) headers.push_back({"tarry-id", spec.id});
  } else if (spec.header_format == Schedule::spring) {
    // An earlier retry may have left a header of the same name. The last one counts.
    if (random.chance(0.3)) headers.push_back({spring_header, as_big_integer(wall_clock_at_start)});
    headers.push_back({spring_header, as_big_integer(spec.due)});
  } else {
    headers.push_back({"scheduler-epoch", whole_units<seconds>(spec.due)});
    if (random.chance(0.1)) headers.push_back({"scheduler-epoch", whole_units<seconds>(wall_clock_at_start)});
    if (!spec.topic.empty()) headers.push_back({"scheduler-target-topic", spec.topic});
    use_id_as_key(record, spec.id);
  }
  if (spec.replaces) headers.push_back(name_cancel_target(*spec.replaces));
}

void make_unreadable(Record& record, Schedule header_format, bool garbled, Random& random) {
  // Each format has three invalid ways to give a due time. The fourth way is to give none.
  using Ways = std::array<std::vector<Header>, 4>;
  const std::string in_seconds = whole_units<seconds>(wall_clock_at_start);
  const std::string in_ms = whole_units<milliseconds>(wall_clock_at_start);
  const Ways tarry{
      {{{"tarry-due", in_seconds}}, {{"tarry-due", "2023-11-14T22:13:20"}}, {{"tarry-delay", "30"}}, {}}};
  const Ways spring{{{{spring_header, in_ms}},
                     {{spring_header, as_big_integer(wall_clock_at_start / 1000)}},
                     {{spring_header, std::nullopt}},
                     {}}};
  const Ways etf1{{{{"scheduler-epoch", in_ms}},
                   {{"scheduler-epoch", "soon"}},
                   {{"scheduler-epoch", in_seconds}, {"scheduler-target-topic", "not allowed"}},
                   {}}};
  const Ways& ways =
      header_format == Schedule::tarry ? tarry : (header_format == Schedule::spring ? spring : etf1);
  if (garbled) std::ranges::copy(ways.at(random.below(ways.size())), std::back_inserter(record.headers));
  if (header_format == Schedule::etf1) use_id_as_key(record, fmt::format("defect-{:x}", random.next()));
  record.headers.push_back({unreadable_header, ""});
}

Record make_cancel(Schedule header_format, Bytes key, const std::string& schedule_id,
                   std::optional<props::RecordId> cancel_target) {
  const Header target = cancel_target ? name_cancel_target(*cancel_target) : Header{no_target_header, ""};
  if (header_format == Schedule::etf1) return {.key = schedule_id, .headers = {target}};
  return {.key = std::move(key), .headers = {{"tarry-cancel", schedule_id}, target}};
}

bool cancels_nothing(const Record& record) { return last_header(record, no_target_header).has_value(); }

bool is_unreadable(const Record& record) { return last_header(record, unreadable_header).has_value(); }

std::optional<props::RecordId> cancel_target_of(const Record& record) {
  const Bytes id = last_header(record, cancel_target_header);
  return id ? std::optional{props::RecordId{std::stoull(*id)}} : std::nullopt;
}

}  // namespace tarry::sim
