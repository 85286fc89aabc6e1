#include "sim/explore/root_cause.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "sim/explore/simplify.hpp"
#include "sim/run/runner.hpp"
#include "sim/scenario/text.hpp"

namespace tarry::sim {
namespace {

using namespace std::chrono_literals;

/// Runs variations of a failure's scenario.
class Experiments {
 public:
  Experiments(const Failure& failure, std::size_t jobs, Duration time_limit)
      : failure_{&failure}, runner_{jobs}, deadline_{std::chrono::steady_clock::now() + time_limit} {}

  [[nodiscard]] bool has_time() const { return std::chrono::steady_clock::now() < deadline_; }

  /// Returns false, and runs nothing, if the changed scenario is not valid.
  bool run(const std::function<void(std::vector<Fault>&)>& change,
           const std::function<void(bool fails)>& on_result) {
    Scenario& scenario = scenarios_.emplace_back(failure_->scenario);
    change(scenario.faults);
    std::ranges::stable_sort(scenario.faults, {}, &Fault::at);
    if (!is_valid(scenario)) return false;
    runner_.run_once({.scenario = &scenario, .seed = scenario.seed}, [this, on_result](const Result& result) {
      on_result(fails_same_check(result, *failure_));
    });
    return true;
  }

  void finish() { runner_.finish(); }

 private:
  const Failure* failure_;
  std::deque<Scenario> scenarios_;
  Runner runner_;
  std::chrono::steady_clock::time_point deadline_;
};

/// Looks for one edge of a fault's window. It moves the fault ten times as far at each step until the check
/// holds, and then halves the gap a few times.
struct EdgeSearch {
  static constexpr Duration first_step = 1ms;
  static constexpr Duration last_step = 100s;

  std::size_t fault;
  Instant origin;
  int direction;
  WindowEdge* edge;
  int halvings_left = 3;

  std::optional<Instant> next_time() {
    const Duration moved = std::chrono::abs(edge->fails_at - origin);
    if (edge->passes_at) {
      if (moved < first_step || halvings_left-- == 0) return std::nullopt;
      return (edge->fails_at + *edge->passes_at) / 2;
    }
    const Instant time = std::max(origin + (direction * std::max(10 * moved, first_step)), Instant::zero());
    return moved >= last_step || time == edge->fails_at ? std::nullopt : std::optional{time};
  }
};

/// Returns false if the search is over.
bool take_step(EdgeSearch& search, Experiments& experiments) {
  const std::optional<Instant> time = search.next_time();
  return time && experiments.has_time() &&
         experiments.run([&](std::vector<Fault>& faults) { faults[search.fault].at = *time; },
                         [edge = search.edge, at = *time](bool fails) {
                           if (fails) {
                             edge->fails_at = at;
                           } else {
                             edge->passes_at = at;
                           }
                         });
}

std::string explain_window(const FaultRole& role) {
  std::vector<std::string> passing;
  for (const WindowEdge& edge : {role.earliest, role.latest}) {
    if (edge.passes_at) passing.push_back(duration_to_text(*edge.passes_at));
  }
  std::string text;
  if (role.earliest.fails_at != role.latest.fails_at) {
    text = fmt::format(" The check fails with it at each time tried from {} to {}.",
                       duration_to_text(role.earliest.fails_at), duration_to_text(role.latest.fails_at));
  }
  return passing.empty() ? text
                         : text + fmt::format(" The check holds with it at {}.", fmt::join(passing, " or "));
}

std::string kind_target_and_time(const Fault& fault) {
  std::string text = fault.kind;
  if (fault.instance != 0) {
    text += fmt::format(" of instance {}", fault.instance);
  } else if (fault.broker != 0) {
    text += fmt::format(" of broker {}", fault.broker);
  } else if (!fault.topic.empty() || !fault.request.empty()) {
    text += " of " + fault.topic + fault.request;
  } else if (!fault.run.empty()) {
    text += ' ' + quoted_for_message(fault.run);
  }
  return text + " at " + duration_to_text(fault.at);
}

}  // namespace

void find_root_cause(Failure& failure, std::size_t jobs, Duration time_limit) {
  if (failure.check == determinism_check) return;
  const std::vector<Fault>& faults = failure.scenario.faults;
  std::vector<FaultRole> roles;
  roles.reserve(faults.size());
  Experiments experiments{failure, jobs, time_limit};
  for (const Fault& fault : faults) {
    if (!experiments.has_time()) return;
    // A fault that a later one depends on, such as a `join`, cannot be removed. So it is needed.
    FaultRole& role = roles.emplace_back(FaultRole{true, {fault.at}, {fault.at}});
    experiments.run([&](std::vector<Fault>& rest) { rest.erase(rest.begin() + (&fault - faults.data())); },
                    [&role](bool fails) { role.is_needed = !fails; });
  }
  experiments.finish();

  std::vector<EdgeSearch> searches;
  for (std::size_t i = 0; i < faults.size(); ++i) {
    if (!roles[i].is_needed) continue;
    searches.push_back({i, faults[i].at, -1, &roles[i].earliest});
    searches.push_back({i, faults[i].at, 1, &roles[i].latest});
  }
  while (!searches.empty()) {
    std::vector<EdgeSearch> unfinished;
    for (EdgeSearch& search : searches) {
      if (take_step(search, experiments)) unfinished.push_back(search);
    }
    experiments.finish();
    searches = std::move(unfinished);
  }
  failure.fault_roles = std::move(roles);
}

std::set<std::string> needed_kinds(const Failure& failure) {
  std::set<std::string> kinds;
  if (!failure.fault_roles) return kinds;
  for (std::size_t i = 0; const FaultRole& role : *failure.fault_roles) {
    if (role.is_needed) kinds.insert(failure.scenario.faults[i].kind);
    ++i;
  }
  return kinds;
}

std::vector<std::string> explain_root_cause(const Failure& failure) {
  if (!failure.fault_roles) return {};
  if (failure.fault_roles->empty()) return {"No fault is needed: the check fails without any."};
  std::vector<std::string> paragraphs;
  for (const FaultRole& role : *failure.fault_roles) {
    const std::string name = describe_fault(failure.scenario.faults, paragraphs.size());
    paragraphs.push_back(role.is_needed ? fmt::format("The {} is needed.{}", name, explain_window(role))
                                        : fmt::format("The {} is not needed.", name));
  }
  return paragraphs;
}

std::string describe_fault(std::span<const Fault> faults, std::size_t index) {
  const std::string text = kind_target_and_time(faults[index]);
  const bool is_ambiguous = std::ranges::count(faults, text, kind_target_and_time) > 1;
  return is_ambiguous ? fmt::format("{} (fault {})", text, index + 1) : text;
}

}  // namespace tarry::sim
