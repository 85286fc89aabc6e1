#include "sim/scenario/parse_faults.hpp"

#include <fmt/format.h>

#include <map>

#include "engine/config/operator_request.hpp"
#include "sim/scenario/enum_names.hpp"
#include "sim/scenario/fault_kinds.hpp"
#include "sim/scenario/parse_values.hpp"

namespace tarry::sim {
namespace {

using config::Names;
using config::Reader;

void append_keys(Names& keys, const FaultKind& kind) {
  keys.insert(keys.end(), kind.required_keys.begin(), kind.required_keys.end());
  keys.insert(keys.end(), kind.optional_keys.begin(), kind.optional_keys.end());
}

/// Reads the table's `kind`, and checks that the table has the right keys for that kind.
const FaultKind& read_kind(const Reader& table) {
  Names names;
  Names keys_of_all_kinds{"at", "kind"};
  for (const FaultKind& kind : fault_kinds()) {
    names.push_back(kind.name);
    append_keys(keys_of_all_kinds, kind);
  }
  table.expect_keys(keys_of_all_kinds);
  const FaultKind& kind = fault_kinds().at(table.at("kind").choice(names));

  Names own_keys{"at", "kind"};
  append_keys(own_keys, kind);
  for (const Reader& entry : table.entries()) {
    if (std::ranges::find(own_keys, entry.key()) != own_keys.end()) continue;
    entry.fail(fmt::format("a {} fault has no {}; its keys are: {}", kind.name, quote(entry.key()),
                           fmt::join(own_keys, ", ")));
  }
  for (const std::string& key : kind.required_keys) {
    if (!table.find(key)) table.fail(fmt::format("a {} fault needs {}", kind.name, quote(key)));
  }
  return kind;
}

std::string read_request(const Reader& value) {
  const std::string name{trim(value.text())};
  for (const std::string& request : delayable_requests()) {
    if (lower_case(request) == lower_case(name)) return request;
  }
  value.fail(fmt::format("the request {} cannot be delayed{}", quote(name),
                         suggestion_or_list(name, delayable_requests())));
}

void read_request_keys(const Reader& table, Fault& fault) {
  if (const auto value = table.find("rate")) {
    fault.rate = value->size();
    if (fault.rate == 0) value->fail("a quota must allow at least one byte a second");
  }
  if (const auto value = table.find("request")) fault.request = read_request(*value);
  if (const auto value = table.find("direction"))
    fault.direction = static_cast<Direction>(value->choice(direction_names));
}

/// Reads faults, which must be passed in order of time. It keeps count of the instances and partitions that
/// the earlier faults have added.
class FaultReader {
 public:
  explicit FaultReader(const Scenario& scenario) : scenario_{&scenario}, instances_{scenario.instances} {}

  Fault read(const Reader& table) {
    Fault fault{.at = read_time(table.at("at")), .kind = read_kind(table).name};
    if (const auto value = table.find("for")) fault.lasts = read_time(*value);
    if (const auto value = table.find("instance"))
      fault.instance = read_node_number(*value, instances_, fault.at);
    if (const auto value = table.find("broker")) {
      fault.broker = read_node_number(*value, scenario_->brokers, fault.at);
    }
    if (const auto value = table.find("of")) fault.of = static_cast<NodeKind>(value->choice(node_kind_names));
    if (const auto value = table.find("failover")) fault.failover = value->boolean();
    if (const auto value = table.find("latency")) fault.latency = read_time(*value, limits::latency);
    if (const auto value = table.find("by")) {
      fault.by = check_limit(*value, value->signed_duration(), limits::time);
    }
    if (const auto value = table.find("topic")) fault.topic = read_reference(*value, scenario_->topics).name;
    if (const auto value = table.find("partitions")) {
      fault.partitions = read_new_partition_count(*value, table.at("topic"), fault);
    }
    if (fault.kind == "expand" || fault.kind == "recreate") require_topic_exists(table, fault);
    if (const auto value = table.find("mode")) {
      fault.mode = static_cast<SinkFailure>(value->choice(sink_failure_names()));
    }
    if (const auto value = table.find("key")) fault.key = value->text();
    if (const auto value = table.find("over")) fault.over = value->size();
    if (const auto value = table.find("route")) {
      fault.route = read_reference(*value, scenario_->config.routes).name;
    }
    if (const auto value = table.find("probability")) fault.probability = value->number(0, 1);
    read_request_keys(table, fault);
    if (const auto value = table.find("run")) fault.run = read_command_line(*value);
    if (fault.kind == "join" && ++instances_ > limits::instances) {
      table.fail(fmt::format("more than the limit of {} instances", limits::instances));
    }
    return fault;
  }

 private:
  /// Reads the number of an instance or a broker, of which `existing` exist at the time `at`.
  static int read_node_number(const Reader& value, int existing, Instant at) {
    const std::int64_t number = value.integer(INT32_MIN, INT32_MAX);
    if (number >= 1 && number <= existing) return static_cast<int>(number);
    value.fail(fmt::format("there is no {} {} at {}: they are numbered from 1 to {}", value.key(), number,
                           format_duration(at), existing));
  }

  [[nodiscard]] std::string read_command_line(const Reader& value) const {
    if (scenario_->subject != engine_subject) value.fail("only Tarry's own engine takes commands");
    std::string line{trim(value.text())};
    value.locate([&] { config::routes_for(config::parse_operator_request(line), scenario_->config); });
    return line;
  }

  void require_topic_exists(const Reader& table, const Fault& fault) {
    Instant& exists_from = exists_from_[fault.topic];
    if (fault.at < exists_from) {
      table.at("at").fail(fmt::format("{} does not exist then: a recreate fault keeps it deleted until {}",
                                      quote(fault.topic), format_duration(exists_from)));
    }
    exists_from = fault.at + fault.lasts.value_or(Duration::zero());
  }

  std::int32_t read_new_partition_count(const Reader& value, const Reader& topic_name, const Fault& fault) {
    const Topic& topic = read_reference(topic_name, scenario_->topics);
    std::int32_t& current = partitions_.try_emplace(topic.name, topic.partitions).first->second;
    const std::int32_t wanted = read_count(value, limits::partitions);
    if (wanted <= current && fault.kind == "expand") {
      value.fail(
          fmt::format("{} has {} partitions by then, and a topic can only grow", quote(topic.name), current));
    }
    return current = wanted;
  }

  const Scenario* scenario_;
  int instances_;
  std::map<std::string, std::int32_t> partitions_;
  std::map<std::string, Instant> exists_from_;
};

}  // namespace

std::vector<Fault> read_faults(const Reader& root, const Scenario& scenario) {
  std::multimap<Instant, Reader> by_time;
  for (const Reader& table : read_tables(root, "fault", limits::faults)) {
    read_kind(table);  // Checks the keys first, so that a misspelt "at" is not reported as missing.
    by_time.emplace(table.at("at").duration(), table);
  }
  FaultReader reader{scenario};
  std::vector<Fault> faults;
  for (const auto& [at, table] : by_time) faults.push_back(reader.read(table));
  return faults;
}

}  // namespace tarry::sim
