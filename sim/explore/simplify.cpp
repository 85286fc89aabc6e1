#include "sim/explore/simplify.hpp"

#include <algorithm>
#include <functional>

#include "sim/run/known_names.hpp"
#include "sim/scenario/parse.hpp"
#include "sim/scenario/print.hpp"

namespace tarry::sim {
namespace {

using namespace std::chrono_literals;

/// Applies edits to copies of one scenario, and collects the distinct results.
class Steps {
 public:
  explicit Steps(const Scenario& original) : original_{&original} {}

  void add(const std::function<void(Scenario&)>& edit) {
    Scenario edited = *original_;
    edit(edited);
    std::ranges::stable_sort(edited.faults, {}, &Fault::at);
    if (edited != *original_ && std::ranges::find(scenarios, edited) == scenarios.end()) {
      scenarios.push_back(std::move(edited));
    }
  }

  /// Adds one step for each element of a list, in which only that element is edited.
  template <typename T>
  void add_for_each(std::vector<T> Scenario::* list,
                    const std::type_identity_t<std::function<void(T&)>>& edit) {
    for (std::size_t i = 0; i < (original_->*list).size(); ++i) {
      add([&](Scenario& scenario) { edit((scenario.*list)[i]); });
    }
  }

  /// A program would not follow a change of its routes, and so would fail for a new reason.
  void add_for_each_route(const std::function<void(Route&)>& edit) {
    if (original_->command) return;
    for (std::size_t i = 0; i < original_->config.routes.size(); ++i) {
      add([&](Scenario& scenario) { edit(scenario.config.routes[i]); });
    }
  }

  /// Adds steps that remove a whole list, its second half, its first half, and each single element.
  void add_removals(auto list_of) {
    Scenario copy = *original_;
    const std::ptrdiff_t size = std::ssize(list_of(copy));
    const auto remove = [&](std::ptrdiff_t begin, std::ptrdiff_t end) {
      add([&](Scenario& scenario) {
        list_of(scenario).erase(list_of(scenario).begin() + begin, list_of(scenario).begin() + end);
      });
    };
    remove(0, size);
    remove(size / 2, size);
    remove(0, size / 2);
    for (std::ptrdiff_t i = size - 1; i >= 0; --i) remove(i, i + 1);
  }

  std::vector<Scenario> scenarios;

 private:
  const Scenario* original_;
};

void drop_first_records(Workload& workload, std::int64_t count) {
  workload.start = workload.send_time(count);
  workload.records -= count;
}

void add_fewer_records(Steps& steps) {
  steps.add_for_each(&Scenario::workloads, [](Workload& w) { w.records = 1; });
  for (const int divisor : {2, 4, 16}) {
    steps.add_for_each(&Scenario::workloads, [=](Workload& w) { w.records -= w.records / divisor; });
    steps.add_for_each(&Scenario::workloads,
                       [=](Workload& w) { drop_first_records(w, w.records / divisor); });
    // Half as many records, spread over the same time.
    steps.add_for_each(&Scenario::workloads, [](Workload& w) {
      if (!w.rate || w.records < 4) return;
      w.records /= 2;
      w.rate = *w.rate / 2;
    });
  }
  // Keys take turns. So without a whole round of them, the other records keep their keys.
  steps.add_for_each(&Scenario::workloads, [](Workload& w) {
    if (w.records > w.keys) drop_first_records(w, w.keys);
  });
  steps.add_for_each(&Scenario::workloads, [](Workload& w) {
    if (!w.rate || w.records <= w.keys) return;
    w.rate = *w.rate * static_cast<double>(w.records - w.keys) / static_cast<double>(w.records);
    w.records -= w.keys;
  });
  steps.add_for_each(&Scenario::workloads, [](Workload& w) { --w.records; });
  steps.add_for_each(&Scenario::workloads, [](Workload& w) { drop_first_records(w, 1); });
}

void add_smaller_testbed(Steps& steps) {
  steps.add([](Scenario& s) { s.instances = 1; });
  steps.add([](Scenario& s) { --s.instances; });
  steps.add_for_each(&Scenario::faults, [](Fault& f) { f.instance = std::min(f.instance, 1); });
  steps.add_for_each(&Scenario::topics, [](Topic& t) { t.partitions = 1; });
  steps.add_for_each(&Scenario::topics, [](Topic& t) { t.partitions /= 2; });
  steps.add_for_each(&Scenario::topics, [](Topic& t) { --t.partitions; });
  steps.add([](Scenario& s) {
    s.brokers = 1;
    for (Fault& fault : s.faults) fault.broker = std::min(fault.broker, 1);
  });
  steps.add([](Scenario& s) { --s.brokers; });
}

void add_default_settings(Steps& steps, const Scenario& scenario) {
  steps.add(
      [](Scenario& s) { s.config.max_buffered = std::max(s.config.max_buffered, Config{}.max_buffered); });
  steps.add([](Scenario& s) { s.latency = std::min(s.latency, Scenario{}.latency); });
  // The timeout properties are kept. Their defaults would lengthen the allowances, and hide a stall.
  for (const char* name : {"compression.type", "linger.ms", "max.poll.interval.ms",
                           "partition.assignment.strategy", "group.instance.id", "group.protocol"}) {
    if (scenario.config.kafka.contains(name)) steps.add([=](Scenario& s) { s.config.kafka.erase(name); });
  }
  steps.add_for_each_route([](Route& r) { r.delay = {}; });
  steps.add_for_each_route([](Route& r) { r.delay = std::min<Duration>(r.delay, 5s); });
  steps.add_for_each_route([](Route& r) { r.retry = {}; });
  steps.add_for_each_route([](Route& r) { r.rate.reset(); });
  steps.add_for_each_route([](Route& r) { r.concurrency = std::max(r.concurrency, Route{}.concurrency); });
  steps.add_for_each_route([](Route& r) { r.amqp = {}; });
  steps.add_for_each(&Scenario::handlers, [](FakeHandler& h) { h.takes = {}; });
  steps.add_for_each(&Scenario::workloads, [](Workload& w) {
    w.producer = ProducerKind::librdkafka;
    w.aborts = 0;
  });
  steps.add_for_each(&Scenario::workloads, [](Workload& w) { w.odd = 0; });
  steps.add_for_each(&Scenario::workloads, [](Workload& w) { w.hot = 0; });
  steps.add_for_each(&Scenario::workloads, [](Workload& w) { w.cancel = 0; });
  steps.add_for_each(&Scenario::workloads, [](Workload& w) { w.replace = 0; });
  steps.add_for_each(&Scenario::workloads, [](Workload& w) { w.garbled = 0; });
  steps.add_for_each(&Scenario::workloads, [](Workload& w) { w.cancel_late = {}; });
  steps.add_for_each(&Scenario::workloads, [](Workload& w) { w.cancel_partitioner.clear(); });
  steps.add_for_each(&Scenario::workloads, [](Workload& w) {
    if (w.delay) w.delay->max = std::max(w.delay->min, std::min<Duration>(w.delay->max, 30s));
  });
  steps.add_for_each_route([](Route& r) { r.targets.clear(); });
  steps.add_for_each(&Scenario::workloads, [](Workload& w) { w.skew = {}; });
  steps.add_for_each(&Scenario::workloads, [](Workload& w) { w.kafka.clear(); });
  steps.add_for_each(&Scenario::workloads, [](Workload& w) { w.size = std::min(w.size, Workload{}.size); });
  steps.add_for_each(&Scenario::faults, [](Fault& f) { f.probability = 1; });
  steps.add_for_each(&Scenario::faults, [](Fault& f) { f.mode = SinkFailure::error; });
  steps.add_for_each(&Scenario::faults, [](Fault& f) { f.over.reset(); });
  steps.add_for_each(&Scenario::faults, [](Fault& f) { f.route.clear(); });
  steps.add_for_each(&Scenario::faults, [](Fault& f) { f.topic.clear(); });
}

void add_rounder_times(Steps& steps) {
  for (const Duration unit : std::initializer_list<Duration>{10s, 1s, 100ms, 1ms}) {
    const auto round = [unit](Duration& time) {
      if (time >= unit) time -= time % unit;
    };
    steps.add_for_each(&Scenario::workloads, [&](Workload& w) { round(w.start); });
    steps.add_for_each(&Scenario::faults, [&](Fault& f) { round(f.at); });
    steps.add_for_each(&Scenario::faults, [&](Fault& f) {
      if (f.lasts) round(*f.lasts);
    });
  }
}

}  // namespace

// The comparison also rejects the removal of a topic that is still in use, because the parser adds that topic
// again.
bool is_valid(const Scenario& scenario) {
  try {
    Scenario parsed = parse_scenario(to_toml(scenario), "", known_names());
    // `--checks` can leave out an invariant, and a file cannot.
    parsed.expect.checks = scenario.expect.checks;
    // Captures are compared by address.
    for (std::size_t i = 0; i < parsed.workloads.size(); ++i)
      parsed.workloads[i].capture = scenario.workloads.at(i).capture;
    return parsed == scenario;
  } catch (const ConfigError&) {
    return false;
  }
}

std::vector<Scenario> simplifications(const Scenario& scenario) {
  Steps steps{scenario};
  steps.add_removals([](Scenario& s) -> auto& { return s.faults; });
  steps.add_removals([](Scenario& s) -> auto& { return s.workloads; });
  if (!scenario.command) {
    steps.add_removals([](Scenario& s) -> auto& { return s.config.routes; });
    steps.add_removals([](Scenario& s) -> auto& { return s.topics; });
  }
  steps.add_removals([](Scenario& s) -> auto& { return s.handlers; });
  add_fewer_records(steps);
  add_smaller_testbed(steps);
  add_default_settings(steps, scenario);
  add_rounder_times(steps);
  std::erase_if(steps.scenarios, std::not_fn(is_valid));
  return std::move(steps.scenarios);
}

}  // namespace tarry::sim
