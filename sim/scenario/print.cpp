#include "sim/scenario/print.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "engine/base/units.hpp"
#include "engine/config/config_file.hpp"
#include "sim/scenario/enum_names.hpp"
#include "sim/scenario/fault_kinds.hpp"
#include "sim/scenario/traffic_capture.hpp"

namespace tarry::sim {
namespace {

// Each overload of `toml_value` formats one type as the right-hand side of a TOML assignment.

std::string toml_value(const std::string& text) {
  std::string quoted = "\"";
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += byte < ' ' || byte == 0x7F ? fmt::format("\\u{:04x}", byte) : std::string{c};
  }
  return quoted + '"';
}

std::string toml_value(Duration length) { return toml_value(format_duration(length)); }
std::string name_of(auto choice, const config::Names& names) {
  return toml_value(names.at(static_cast<std::size_t>(choice)));
}
std::string toml_value(Ordering ordering) { return name_of(ordering, config::ordering_names()); }
std::string toml_value(KeyHash hash) { return name_of(hash, config::key_hash_names()); }
std::string toml_value(Guarantee guarantee) { return name_of(guarantee, config::guarantee_names()); }
std::string toml_value(GiveUp policy) { return name_of(policy, config::give_up_names()); }
std::string toml_value(SinkFailure mode) { return name_of(mode, sink_failure_names()); }
std::string toml_value(ProducerKind kind) { return name_of(kind, producer_kind_names()); }
std::string toml_value(TimestampType type) { return name_of(type, timestamp_type_names); }
std::string toml_value(NodeKind kind) { return name_of(kind, node_kind_names); }
std::string toml_value(Direction direction) { return name_of(direction, direction_names); }
std::string toml_value(Schedule schedule) { return name_of(schedule, config::schedule_names()); }
std::string toml_value(const DelayRange& delays) {
  return delays.min == delays.max ? toml_value(delays.max)
                                  : fmt::format("[{}, {}]", toml_value(delays.min), toml_value(delays.max));
}

template <typename Number>
  requires std::is_arithmetic_v<Number>
std::string toml_value(Number number) {
  return fmt::format("{}", number);
}

std::string toml_value(const Retry& retry) {
  std::string text = fmt::format("{{ backoff = {}, max_backoff = {}", toml_value(retry.backoff),
                                 toml_value(retry.max_backoff));
  if (retry.max_attempts) text += ", max_attempts = " + toml_value(*retry.max_attempts);
  if (retry.give_up_after) text += ", give_up_after = " + toml_value(*retry.give_up_after);
  if (retry.outage == Outage::wait) text += R"(, outage = "wait")";
  return text + " }";
}

std::string toml_value(const Amqp& amqp) {
  return fmt::format("{{ exchange = {}, routing_key = {}{} }}", toml_value(amqp.exchange),
                     toml_value(amqp.routing_key),
                     amqp.window == Amqp{}.window ? "" : ", window = " + toml_value(amqp.window));
}

std::string toml_value(const std::vector<std::string>& texts) {
  std::vector<std::string> quoted;
  std::ranges::transform(texts, std::back_inserter(quoted),
                         [](const std::string& text) { return toml_value(text); });
  return fmt::format("[{}]", fmt::join(quoted, ", "));
}

/// Returns `name = value` for each property. A small whole number is written without quotes.
std::vector<std::string> assignments(const Properties& properties) {
  std::vector<std::string> lines;
  for (const auto& [name, text] : properties) {
    const bool is_number = !text.empty() && text.size() < 10 && (text == "0" || text.front() != '0') &&
                           text.find_first_not_of("0123456789") == std::string::npos;
    lines.push_back(fmt::format("{} = {}", toml_value(name), is_number ? text : toml_value(text)));
  }
  return lines;
}

std::string toml_value(const Properties& properties) {
  return fmt::format("{{ {} }}", fmt::join(assignments(properties), ", "));
}

/// Builds a TOML document. A table's header is written with the table's first key, so that empty tables are
/// left out.
class TomlWriter {
 public:
  TomlWriter& table(std::string_view header) {
    pending_header_ = fmt::format("\n{}\n", header);
    return *this;
  }

  TomlWriter& line(std::string_view line) {
    text += fmt::format("{}{}\n", std::exchange(pending_header_, ""), line);
    return *this;
  }

  TomlWriter& key(std::string_view name, const auto& value) {
    return line(fmt::format("{} = {}", name, toml_value(value)));
  }

  template <typename T>
  TomlWriter& key(std::string_view name, const std::optional<T>& value) {
    return value ? key(name, *value) : *this;
  }

  template <typename T>
  TomlWriter& unless_default(std::string_view name, const T& value,
                             const std::type_identity_t<T>& default_value = {}) {
    return value == default_value ? *this : key(name, value);
  }

  std::string text;

 private:
  std::string pending_header_;
};

void print(TomlWriter& out, const Topic& topic) {
  out.table("[[topic]]").key("name", topic.name).key("partitions", topic.partitions);
  out.key("retention", topic.retention).unless_default("compact", topic.compact);
  if (topic.max_message) out.key("max_message", format_size(*topic.max_message));
  out.unless_default("timestamps", topic.timestamps);
}

void print(TomlWriter& out, const Route& route) {
  out.table("[[route]]")
      .key("from", route.from)
      .unless_default("to", route.to)
      .unless_default("delay", route.delay);
  out.unless_default("name", route.name, route.from)
      .unless_default("group", route.group, "tarry." + route.name);
  out.unless_default("ordering", route.ordering).unless_default("retry", route.retry);
  const Route defaults;
  out.unless_default("partitioner", route.partitioner, defaults.partitioner)
      .unless_default("settle", route.settle, defaults.settle);
  out.unless_default("concurrency", route.concurrency, defaults.concurrency);
  if (route.on_give_up != (route.dead_letter.empty() ? GiveUp::block : GiveUp::dead_letter))
    out.key("on_give_up", route.on_give_up);
  out.unless_default("dead_letter", route.dead_letter).unless_default("guarantee", route.guarantee);
  out.unless_default("timeout", route.timeout, defaults.timeout).unless_default("amqp", route.amqp);
  out.unless_default("start", route.start)
      .unless_default("lossy_source", route.lossy_source)
      .key("rate", route.rate);
  if (route.schedule == Schedule::none) return;
  out.key("schedule", route.schedule).unless_default("store", route.store, route.group + ".schedules");
  out.unless_default("targets", route.targets).unless_default("grace", route.grace, defaults.grace);
}

void print(TomlWriter& out, const Workload& workload) {
  const Workload defaults;
  out.table("[[workload]]").key("topic", workload.topic).key("records", workload.records);
  if (workload.capture) out.key("file", workload.capture->file.string());
  out.unless_default("keys", workload.keys, defaults.keys)
      .unless_default("start", workload.start, defaults.start);
  out.key("rate", workload.rate).key("value", workload.value).unless_default("headers", workload.headers);
  if (workload.min_size) {
    out.line(fmt::format("size = [{}, {}]", *workload.min_size, workload.size));
  } else {
    out.unless_default("size", workload.size, workload.value ? 0 : defaults.size);
  }
  out.unless_default("outputs", workload.outputs, defaults.outputs);
  out.unless_default("compressible", workload.compressible)
      .unless_default("hot", workload.hot)
      .unless_default("odd", workload.odd)
      .unless_default("skew", workload.skew);
  out.unless_default("producer", workload.producer)
      .unless_default("aborts", workload.aborts)
      .unless_default("kafka", workload.kafka);
  if (!workload.capture) out.key("delay", workload.delay);
  out.unless_default("cancel", workload.cancel);
  out.unless_default("cancel_late", workload.cancel_late)
      .unless_default("cancel_partitioner", workload.cancel_partitioner);
  out.unless_default("replace", workload.replace).unless_default("garbled", workload.garbled);
}

void print(TomlWriter& out, const Fault& fault) {
  const std::vector<std::string>& required = find_fault_kind(fault.kind).required_keys;
  out.table("[[fault]]").key("at", fault.at).key("kind", fault.kind);
  out.unless_default("instance", fault.instance).unless_default("broker", fault.broker);
  out.unless_default("topic", fault.topic)
      .unless_default("partitions", fault.partitions)
      .unless_default("route", fault.route);
  out.key("key", fault.key);
  if (fault.over) out.key("over", format_size(*fault.over));
  out.unless_default("mode", fault.mode).unless_default("probability", fault.probability, 1.0);
  if (std::ranges::count(required, "latency") > 0) out.key("latency", fault.latency);
  if (std::ranges::count(required, "by") > 0) out.key("by", fault.by);
  if (std::ranges::count(required, "of") > 0) out.key("of", fault.of);
  if (fault.rate > 0) out.key("rate", format_size(fault.rate));
  out.unless_default("request", fault.request)
      .key("direction", fault.direction)
      .unless_default("run", fault.run);
  out.key("for", fault.lasts).unless_default("failover", fault.failover, true);
}

void print(TomlWriter& out, const Command& command, const std::filesystem::path& file_folder) {
  const std::filesystem::path folder =
      file_folder.empty() ? command.folder : std::filesystem::relative(command.folder, file_folder);
  out.key("command", command.arguments).unless_default("folder", folder.string(), ".");
}

void print_settings(TomlWriter& out, const Config& config) {
  out.table("[kafka]");
  for (const std::string& line : assignments(config.kafka)) out.line(line);
  out.table("[engine]")
      .unless_default("max_buffered", format_size(config.max_buffered), format_size(Config{}.max_buffered));
}

}  // namespace

std::string to_toml(const Config& config) {
  TomlWriter out;
  print_settings(out, config);
  for (const Route& route : config.routes) print(out, route);
  // Environment variables are already replaced. Escape each "${", so that `tarry` does not replace them
  // again.
  for (std::size_t at = 0; (at = out.text.find("${", at)) != std::string::npos; at += 3)
    out.text.insert(at, "$");
  return out.text;
}

std::string toml_literal(const std::string& text) { return toml_value(text); }
std::string toml_literal(const std::vector<std::string>& texts) { return toml_value(texts); }

std::string to_toml(const Scenario& scenario, const std::filesystem::path& folder) {
  const Scenario defaults;
  TomlWriter out;
  out.unless_default("description", scenario.description)
      .key("seed", static_cast<std::uint64_t>(scenario.seed));
  if (scenario.command) {
    print(out, *scenario.command, folder);
  } else {
    out.key("subject", scenario.subject);
  }
  out.unless_default("env", scenario.env).key("instances", scenario.instances);
  print_settings(out, scenario.config);
  out.table("[cluster]")
      .unless_default("brokers", scenario.brokers, defaults.brokers)
      .unless_default("latency", scenario.latency, defaults.latency)
      .unless_default("auto_create_topics", scenario.auto_create_topics)
      .unless_default("max_commit_metadata", scenario.max_commit_metadata, defaults.max_commit_metadata);
  for (const Topic& topic : scenario.topics) print(out, topic);
  for (const FakeHandler& handler : scenario.handlers) {
    out.table("[[handler]]").key("name", handler.name).key("takes", handler.takes);
  }
  out.table("[receiver]").unless_default("drops_repeats", scenario.drops_repeats);
  for (const Route& route : scenario.config.routes) print(out, route);
  for (const Workload& workload : scenario.workloads) print(out, workload);
  for (const Fault& fault : scenario.faults) print(out, fault);

  const Expectations& expect = scenario.expect;
  out.table("[expect]")
      .key("late", expect.late)
      .key("late_max", expect.late_max)
      .unless_default("commit_lag", expect.commit_lag, Expectations{}.commit_lag)
      .key("recovery", expect.recovery)
      .key("duplicates", expect.duplicates);
  if (!expect.dead_lettered) out.key("dead_lettered", std::string{"explained"});
  out.unless_default("dead_lettered", expect.dead_lettered, 0);
  if (expect.buffered) out.key("buffered", format_size(*expect.buffered));
  if (expect.command) print(out, *expect.command, folder);
  return out.unless_default("checks", expect.checks).unless_default("violations", expect.violations).text;
}

}  // namespace tarry::sim
