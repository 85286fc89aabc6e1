#include "sim/scenario/parse_workloads.hpp"

#include "sim/scenario/enum_names.hpp"
#include "sim/scenario/parse_values.hpp"
#include "sim/scenario/traffic_capture.hpp"

namespace tarry::sim {
namespace {

using config::Reader;

void read_capture_keys(const Reader& table, const Reader& path, const std::filesystem::path& scenario_file,
                       const Config& config, Workload& workload) {
  for (const char* key : {"keys", "size", "value", "headers", "compressible", "hot", "odd", "delay"}) {
    if (const auto conflict = table.find(key))
      conflict->fail(fmt::format("the records come from `file`, so there can be no {}", key));
  }
  const auto route = std::ranges::find(config.routes, workload.topic, &Route::from);
  const bool has_schedules = route != config.routes.end() && route->schedule != Schedule::none;
  workload.capture = std::make_shared<const TrafficCapture>(
      read_traffic_capture(read_path(path, scenario_file), has_schedules ? &*route : nullptr));
  const std::vector<TrafficCapture::Entry>& entries = workload.capture->entries;
  const std::optional<Reader> count = table.find("records");
  workload.records = count ? count->integer(1, std::ssize(entries)) : std::ssize(entries);
  for (const TrafficCapture::Entry& entry : entries) {
    const std::optional<Duration>& delay = entry.schedule.delay;
    if (!delay) continue;
    const DelayRange so_far = workload.delay.value_or(DelayRange{*delay, *delay});
    workload.delay = {std::min(so_far.min, *delay), std::max(so_far.max, *delay)};
  }
  if (has_schedules && !workload.delay)
    path.fail("no record in it has a due time in the route's `schedule` format");
  if (table.find("rate") ||
      entries[static_cast<std::size_t>(workload.records - 1)].since_start <= limits::time)
    return;
  path.fail(fmt::format("its timestamps span more than the simulator's limit of {}; set a `rate`",
                        format_duration(limits::time)));
}

std::int64_t read_size(const Reader& value) {
  if (value.size() > limits::record_size) value.fail("size is past the simulator's limit of 4MiB");
  return static_cast<std::int64_t>(value.size());
}

const std::string& read_template(const Reader& value) {
  if (value.text().size() > limits::record_size) value.fail("this is past the simulator's limit of 4MiB");
  return value.text();
}

void read_content(const Reader& table, Workload& workload) {
  if (const auto value = table.find("value")) {
    workload.value = read_template(*value);
    workload.size = 0;
  }
  if (const auto headers = table.find("headers")) {
    for (const Reader& header : headers->entries()) workload.headers[header.key()] = read_template(header);
  }
  if (const auto value = table.find("size")) {
    const std::vector<Reader> ends = table.list("size");
    if (ends.empty() || ends.size() > 2) value->fail("size is one size, or two such as [100, 5000]");
    workload.size = read_size(ends.back());
    if (ends.size() == 2) workload.min_size = read_size(ends.front());
    if (workload.min_size > workload.size) value->fail("the smaller size comes first");
  }
  if (const auto value = table.find("compressible")) workload.compressible = value->boolean();
}

/// An upper bound on the bytes of one record, apart from what the templates' placeholders add.
std::int64_t record_bytes(const Workload& workload) {
  std::int64_t bytes = std::max(workload.size, std::ssize(workload.value.value_or("")));
  for (const auto& [name, value] : workload.headers) bytes += std::ssize(name) + std::ssize(value);
  return bytes;
}

ProducerKind read_producer(const Reader& value, const Workload& workload) {
  const auto kind = static_cast<ProducerKind>(value.choice(producer_kind_names()));
  if (kind == ProducerKind::tarry && workload.skew != Duration::zero()) {
    value.fail("Tarry's producer sets its own timestamps, so this workload can have no skew");
  }
  return kind;
}

void check_schedule_keys(const Reader& table, Schedule schedule) {
  for (const std::string key :
       {"delay", "cancel", "cancel_late", "cancel_partitioner", "replace", "garbled"}) {
    const std::optional<Reader> value = table.find(key);
    if (!value) continue;
    if (schedule == Schedule::none)
      value->fail(fmt::format("{} is for a topic that a route with a `schedule` reads", key));
    if (!table.find("delay")) value->fail(fmt::format("{} needs a `delay`", key));
    if (schedule == Schedule::spring && (key.starts_with("cancel") || key == "replace"))
      value->fail(fmt::format("Spring's records have no id to {} by", key == "replace" ? key : "cancel"));
  }
}

void read_schedule_keys(const Reader& table, Workload& workload, Schedule schedule) {
  check_schedule_keys(table, schedule);
  if (const auto value = table.find("delay")) {
    const std::vector<Reader> ends = table.list("delay");
    if (ends.empty() || ends.size() > 2) value->fail(R"(delay is one duration, or two such as ["1s", "2h"])");
    const auto read = [](const Reader& end) { return check_limit(end, end.signed_duration(), limits::time); };
    workload.delay = DelayRange{read(ends.front()), read(ends.back())};
    if (workload.delay->min > workload.delay->max) value->fail("the shorter delay comes first");
  }
  if (const auto value = table.find("cancel")) workload.cancel = value->number(0, 1);
  if (const auto value = table.find("cancel_late")) workload.cancel_late = read_time(*value);
  if (const auto value = table.find("cancel_partitioner")) {
    const config::Names names{"murmur2_random", "consistent_random", "fnv1a_random"};
    workload.cancel_partitioner = names[value->choice(names)];
    if (workload.producer == ProducerKind::tarry) value->fail("Tarry's producer has only one partitioner");
  }
  if (const auto value = table.find("replace")) workload.replace = value->number(0, 1);
  if (const auto value = table.find("garbled")) workload.garbled = value->number(0, 1);
}

Workload read_workload(const Reader& table, const Scenario& scenario, const config::ReadOptions& rule,
                       const std::filesystem::path& scenario_file) {
  table.expect_keys({"topic",   "records", "keys",         "start",       "rate",
                     "size",    "hot",     "odd",          "skew",        "producer",
                     "aborts",  "kafka",   "delay",        "cancel",      "replace",
                     "garbled", "file",    "compressible", "cancel_late", "cancel_partitioner",
                     "value",   "headers", "outputs"});
  Workload workload{.topic = read_reference(table.at("topic"), scenario.topics).name};
  if (const auto path = table.find("file")) {
    read_capture_keys(table, *path, scenario_file, scenario.config, workload);
  } else {
    workload.records = table.at("records").integer(1, limits::records);
  }
  if (const auto value = table.find("keys")) workload.keys = value->integer(1, INT32_MAX);
  if (const auto value = table.find("start")) workload.start = read_time(*value);
  read_content(table, workload);
  if (const auto value = table.find("outputs"))
    workload.outputs = static_cast<std::size_t>(value->integer(0, limits::outputs));
  if (const auto value = table.find("hot")) workload.hot = value->number(0, 1);
  if (const auto value = table.find("odd")) workload.odd = value->number(0, 1);
  if (const auto value = table.find("skew")) workload.skew = read_time(*value);
  if (const auto value = table.find("producer")) workload.producer = read_producer(*value, workload);
  if (const auto value = table.find("aborts")) {
    workload.aborts = value->number(0, 1);
    if (workload.producer != ProducerKind::transactional)
      value->fail(R"(aborts needs producer = "transactional")");
  }
  if (const auto value = table.find("kafka")) {
    workload.kafka = config::read_properties(*value, rule);
  }
  read_schedule_keys(table, workload, schedule_of(workload.topic, scenario));
  if (std::ranges::count(scenario.config.routes, workload.topic, &Route::store) > 0)
    table.at("topic").fail("a workload cannot write to a route's store");
  if (const auto value = table.find("rate")) {
    workload.rate = value->number(1e-6, 1e9);
    if (std::chrono::duration<double>{static_cast<double>(workload.records - 1) / *workload.rate} >
        limits::time) {
      value->fail(fmt::format("at this rate the workload is past the simulator's limit of {}",
                              format_duration(limits::time)));
    }
  }
  return workload;
}

}  // namespace

std::vector<Workload> read_workloads(const Reader& root, const Scenario& scenario,
                                     const config::ReadOptions& rule,
                                     const std::filesystem::path& scenario_file) {
  std::vector<Workload> workloads;
  std::int64_t records = 0;
  std::int64_t bytes = 0;
  bool feeds_a_route = false;
  for (const Reader& table : read_tables(root, "workload", limits::workloads)) {
    const Workload& workload = workloads.emplace_back(read_workload(table, scenario, rule, scenario_file));
    records += workload.records;
    bytes += workload.records * record_bytes(workload);
    if (records > limits::records || bytes > limits::bytes) {
      table.fail(fmt::format("the workloads are past the limit of {} records or 2GiB", limits::records));
    }
    feeds_a_route =
        feeds_a_route || std::ranges::count(scenario.config.routes, workload.topic, &Route::from) > 0;
  }
  if (!feeds_a_route) {
    root.fail("no [[workload]] writes to a topic that a route reads, so there would be nothing to check");
  }
  return workloads;
}

}  // namespace tarry::sim
