#include "sim/explore/simplify.hpp"

#include <algorithm>
#include <functional>

#include "sim/run/known_names.hpp"
#include "sim/scenario/parse.hpp"
#include "sim/scenario/print.hpp"

namespace tarry::sim {
namespace {

using namespace std::chrono_literals;

/// Collects the results of edits to one scenario.
class Steps {
 public:
  explicit Steps(const Scenario& from) : from_{&from} {}

  void add(const std::function<void(Scenario&)>& edit) {
    Scenario edited = *from_;
    edit(edited);
    std::ranges::stable_sort(edited.faults, {}, &Fault::at);
    if (edited != *from_ && std::ranges::find(found, edited) == found.end()) {
      found.push_back(std::move(edited));
    }
  }

  /// One step for each element of a list, with that element edited.
  template <typename T>
  void add_for_each(std::vector<T> Scenario::* list,
                    const std::type_identity_t<std::function<void(T&)>>& edit) {
    for (std::size_t i = 0; i < (from_->*list).size(); ++i) {
      add([&](Scenario& scenario) { edit((scenario.*list)[i]); });
    }
  }

  void add_for_each_route(const std::function<void(Route&)>& edit) {
    for (std::size_t i = 0; i < from_->config.routes.size(); ++i) {
      add([&](Scenario& scenario) { edit(scenario.config.routes[i]); });
    }
  }

  /// Steps without the second half of a list, without the first, and without each element.
  void add_removals(auto list_of) {
    Scenario copy = *from_;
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

  std::vector<Scenario> found;

 private:
  const Scenario* from_;
};

void drop_first(Workload& workload, std::int64_t count) {
  workload.start = workload.send_time(count);
  workload.records -= count;
}

void fewer_records(Steps& steps) {
  steps.add_for_each(&Scenario::workloads, [](Workload& w) { w.records = 1; });
  for (const int part : {2, 4, 16}) {
    steps.add_for_each(&Scenario::workloads, [=](Workload& w) { w.records -= w.records / part; });
    steps.add_for_each(&Scenario::workloads, [=](Workload& w) { drop_first(w, w.records / part); });
    // Every other record, over the same stretch of time.
    steps.add_for_each(&Scenario::workloads, [](Workload& w) {
      if (!w.rate || w.records < 4) return;
      w.records /= 2;
      w.rate = *w.rate / 2;
    });
  }
  steps.add_for_each(&Scenario::workloads, [](Workload& w) { --w.records; });
  steps.add_for_each(&Scenario::workloads, [](Workload& w) { drop_first(w, 1); });
}

void smaller_testbed(Steps& steps) {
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

void defaults(Steps& steps, const Scenario& scenario) {
  steps.add(
      [](Scenario& s) { s.config.max_buffered = std::max(s.config.max_buffered, Config{}.max_buffered); });
  steps.add([](Scenario& s) { s.latency = std::min(s.latency, Scenario{}.latency); });
  // Timeouts stay: without them, recovery would be slower than the bounds assume.
  for (const char* name :
       {"compression.type", "linger.ms", "max.poll.interval.ms", "partition.assignment.strategy"}) {
    if (scenario.config.kafka.contains(name)) steps.add([=](Scenario& s) { s.config.kafka.erase(name); });
  }
  steps.add_for_each_route([](Route& r) { r.delay = {}; });
  steps.add_for_each_route([](Route& r) { r.delay = std::min<Duration>(r.delay, 5s); });
  steps.add_for_each_route([](Route& r) { r.retry = {}; });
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

void rounder_times(Steps& steps) {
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

/// The parser is the one judge of that. It also brings back a topic that was removed but is still in use.
bool is_valid(const Scenario& scenario) {
  try {
    return parse_scenario(to_toml(scenario), "", known_names()) == scenario;
  } catch (const ConfigError&) {
    return false;
  }
}

}  // namespace

std::vector<Scenario> simplifications(const Scenario& scenario) {
  Steps steps{scenario};
  steps.add_removals([](Scenario& s) -> auto& { return s.faults; });
  steps.add_removals([](Scenario& s) -> auto& { return s.workloads; });
  steps.add_removals([](Scenario& s) -> auto& { return s.config.routes; });
  steps.add_removals([](Scenario& s) -> auto& { return s.topics; });
  steps.add_removals([](Scenario& s) -> auto& { return s.handlers; });
  fewer_records(steps);
  smaller_testbed(steps);
  defaults(steps, scenario);
  rounder_times(steps);
  std::erase_if(steps.found, std::not_fn(is_valid));
  return std::move(steps.found);
}

}  // namespace tarry::sim
