#include "sim/workload/schedules.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <array>
#include <utility>

#include "sim/workload/payload.hpp"

namespace tarry::sim {
namespace {

using std::chrono::milliseconds;
using std::chrono::seconds;

constexpr const char* victim_header = "sim-ends";
constexpr const char* defect_header = "sim-defect";
constexpr const char* spring_header = "retry_topic-backoff-timestamp";

template <typename Unit>
std::string count_of(Duration length) {
  return std::to_string(std::chrono::floor<Unit>(length).count());
}

std::string rfc3339(Duration due, std::chrono::hours zone) {
  const seconds whole = std::chrono::floor<seconds>(due);
  return fmt::format("{:%FT%T}.{:03}{}", fmt::gmtime((whole + zone).count()), (due - whole) / milliseconds{1},
                     zone.count() == 0 ? "Z" : fmt::format("{:+03}:00", zone.count()));
}

std::string as_big_integer(Duration due) {
  std::string bytes;
  for (std::int64_t rest = due / milliseconds{1}; rest != 0 || (bytes.front() & 0x80) != 0; rest >>= 8)
    bytes.insert(0, 1, static_cast<char>(rest));
  return bytes;
}

Header tarry_time(const ScheduleSpec& appointment, Random& random) {
  if (appointment.delay && random.chance(0.4))
    return {"tarry-delay", count_of<milliseconds>(*appointment.delay) + "ms"};
  if (random.chance(0.6)) return {"tarry-due", count_of<milliseconds>(appointment.due)};
  return {"tarry-due",
          rfc3339(appointment.due, std::chrono::hours{static_cast<int>(random.below(5)) * 4 - 8})};
}

/// The record's key becomes a header, and a null value would be a cancel.
void address_for_etf1(Record& record, const std::string& id) {
  if (const Bytes key = std::exchange(record.key, id))
    record.headers.push_back({"scheduler-target-key", key});
  record.value = record.value.value_or("");
}

Header victim(props::RecordId id) { return {victim_header, std::to_string(static_cast<std::uint64_t>(id))}; }

}  // namespace

void add_schedule(Record& record, const ScheduleSpec& appointment, Random& random) {
  std::vector<Header>& headers = record.headers;
  if (appointment.dialect == Schedule::tarry) {
    headers.push_back(tarry_time(appointment, random));
    if (!appointment.id.empty()) headers.push_back({"tarry-id", appointment.id});
  } else if (appointment.dialect == Schedule::spring) {
    // An earlier retry has left its header.
    if (random.chance(0.3)) headers.push_back({spring_header, as_big_integer(wall_clock_at_start)});
    headers.push_back({spring_header, as_big_integer(appointment.due)});
  } else {
    headers.push_back({"scheduler-epoch", count_of<seconds>(appointment.due)});
    if (random.chance(0.1)) headers.push_back({"scheduler-epoch", count_of<seconds>(wall_clock_at_start)});
    if (!appointment.topic.empty()) headers.push_back({"scheduler-target-topic", appointment.topic});
    address_for_etf1(record, appointment.id);
  }
  if (appointment.replaces) headers.push_back(victim(*appointment.replaces));
}

void add_defect(Record& record, Schedule dialect, bool garbled, Random& random) {
  using Ways = std::array<std::vector<Header>, 4>;
  const std::string in_seconds = count_of<seconds>(wall_clock_at_start);
  const std::string in_ms = count_of<milliseconds>(wall_clock_at_start);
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
  const Ways& ways = dialect == Schedule::tarry ? tarry : (dialect == Schedule::spring ? spring : etf1);
  if (garbled) std::ranges::copy(ways.at(random.below(ways.size())), std::back_inserter(record.headers));
  if (dialect == Schedule::etf1) address_for_etf1(record, fmt::format("defect-{:x}", random.next()));
  record.headers.push_back({defect_header, ""});
}

Record make_cancel(Schedule dialect, Bytes key, const std::string& id, props::RecordId cancelled) {
  if (dialect == Schedule::etf1) return {.key = id, .headers = {victim(cancelled)}};
  return {.key = std::move(key), .headers = {{"tarry-cancel", id}, victim(cancelled)}};
}

bool has_defect(const Record& record) { return last_header(record, defect_header).has_value(); }

std::optional<props::RecordId> cancel_target_of(const Record& record) {
  const Bytes id = last_header(record, victim_header);
  return id ? std::optional{props::RecordId{std::stoull(*id)}} : std::nullopt;
}

void inspect(props::Delivered& line, const Route& route, Record record, std::string_view topic) {
  if (route.schedule == Schedule::etf1 && !line.dead_letter) {
    line.misrouted =
        !topic.empty() && topic != last_header(record, "scheduler-target-topic").value_or(route.to);
    if (record.key == last_header(record, "scheduler-target-key") &&
        last_header(record, "scheduler-topic") == route.from && last_header(record, "scheduler-timestamp")) {
      record.key = last_header(record, "scheduler-key");
      std::erase_if(record.headers, [](const Header& header) {
        return header.name == "scheduler-key" || header.name == "scheduler-topic" ||
               header.name == "scheduler-timestamp";
      });
    }
  }
  line.fingerprint = fingerprint_of(record);
}

}  // namespace tarry::sim
