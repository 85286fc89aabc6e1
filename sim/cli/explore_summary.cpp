#include "sim/cli/explore_summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "sim/cli/failure_report.hpp"
#include "sim/cli/junit.hpp"
#include "sim/explore/root_cause.hpp"
#include "sim/run/interruption.hpp"

namespace tarry::sim {
namespace {

using Json = nlohmann::ordered_json;

double median(std::vector<double> values) {
  if (values.empty()) return 0;
  const auto middle = values.begin() + (std::ssize(values) / 2);
  std::ranges::nth_element(values, middle);
  return *middle;
}

std::vector<std::string> unreached_probes(const ExploreReport& report) {
  std::vector<std::string> names;
  for (const auto& [name, runs] : report.probes) {
    if (runs == 0) names.push_back(name);
  }
  return names;
}

Json seconds_or_null(std::optional<Instant> time) {
  return time ? Json(std::chrono::duration<double>{*time}.count()) : Json{};
}

Json failure_json(const Failure& failure) {
  Json json{{"check", failure.check},
            {"file", failure.file.string()},
            {"example", failure.example},
            {"count", failure.count}};
  if (!failure.report.empty()) json["report"] = failure.report.string();
  if (!failure.fault_roles) return json;
  Json& faults = json["root_cause"] = Json::array();
  for (const auto& [is_needed, earliest, latest] : *failure.fault_roles) {
    Json fault{{"fault", describe_fault(failure.scenario.faults, faults.size())}, {"needed", is_needed}};
    if (is_needed) {
      fault["fails_at_s"] = {seconds_or_null(earliest.fails_at), seconds_or_null(latest.fails_at)};
      fault["holds_at_s"] = {seconds_or_null(earliest.passes_at), seconds_or_null(latest.passes_at)};
    }
    faults.push_back(std::move(fault));
  }
  return json;
}

}  // namespace

std::string to_json(const ExploreReport& report, double wall_s) {
  Json json{{"runs", report.runs}, {"wall_s", wall_s}, {"virtual_s", report.virtual_s}};
  json["failures"] = Json::array();
  std::set<std::string> hints;
  for (const Failure& failure : report.failures) {
    json["failures"].push_back(failure_json(failure));
    for (const std::string& note : failure.notes) hints.insert(note);
  }
  json["failed_seeds"] = report.failed_seeds;
  json["hints"] = hints;
  json["checked"] = median(report.checked);
  json["repeated_runs"] = report.repeated_runs;
  json["corpus"] = report.corpus_size;
  json["situations"] = report.situations;
  json["faults"] = report.faults;
  json["probes"] = report.probes;
  json["unreached_probes"] = unreached_probes(report);
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string to_junit(const ExploreReport& report, double wall_s) {
  std::vector<TestCase> cases;
  for (const Failure& failure : report.failures) {
    const std::set<std::string> kinds = needed_kinds(failure);
    cases.push_back(
        {.group = "explore",
         .name = fmt::format("{}{}{}", failure.check, kinds.empty() ? "" : " after ", fmt::join(kinds, ", ")),
         .verdict = exit_code({failure}) == ExitCode::failed ? Verdict::fail : Verdict::error,
         .problems = failure_summary(failure)});
  }
  if (report.runs > report.failed_seeds.size()) cases.push_back({"explore", "runs that passed", wall_s});
  if (is_interrupted())
    cases.push_back({"explore", "the whole search", 0, Verdict::error,
                     fmt::format("it was interrupted after {} runs", report.runs)});
  return to_junit(cases);
}

void print_summary(const ExploreReport& report, double wall_s) {
  std::ranges::for_each(report.failures, print_failure);
  // A guided run depends on the runs before it, so its seed alone does not give it again.
  if (report.failed_seeds.size() > 1 && !report.is_guided) {
    const auto shown =
        std::span{report.failed_seeds}.first(std::min<std::size_t>(report.failed_seeds.size(), 20));
    fmt::print("The first failing seeds, each for --runs 1 --seed N: {}\n", fmt::join(shown, " "));
  }
  if (report.failures.empty() && !report.probes.empty()) {
    fmt::print("Runs that reached each rare situation:\n");
    for (const auto& [name, runs] : report.probes) {
      fmt::print("{:>9}  {}\n", runs == 0 ? "NEVER" : std::to_string(runs), name);
    }
  }
  std::vector<std::string> drawn;
  drawn.reserve(report.faults.size());
  for (const auto& [kind, count] : report.faults) drawn.push_back(fmt::format("{} {}", count, kind));
  fmt::print("Faults drawn: {}.\n", drawn.empty() ? "none" : fmt::to_string(fmt::join(drawn, ", ")));
  if (report.is_guided)
    fmt::print("The corpus has {} scenarios, which reached {} situations.\n", report.corpus_size,
               report.situations);
  fmt::print("In the median run, {:.0f}% of the delivered records had no excuse for being late.\n",
             100 * median(report.checked));
  fmt::print("{} runs ({} of them twice) in {:.1f} s, {:.1f} simulated hours: {} failed\n", report.runs,
             report.repeated_runs, wall_s, report.virtual_s / 3600, report.failed_seeds.size());
}

}  // namespace tarry::sim
