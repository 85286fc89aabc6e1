#include "sim/explore/diagnose.hpp"

#include <algorithm>

#include "sim/explore/root_cause.hpp"
#include "sim/explore/shrink.hpp"
#include "sim/run/interruption.hpp"
#include "sim/run/runner.hpp"

namespace tarry::sim {
namespace {

/// Each cause takes time to find. Any further failures of the check are reported as one, unshrunk.
constexpr std::ptrdiff_t max_causes_per_check = 4;

bool explains(const Failure& cause, const Failure& failure) {
  return cause.check == failure.check &&
         std::ranges::all_of(needed_kinds(cause), [&](const std::string& kind) {
           return std::ranges::count(failure.scenario.faults, kind, &Fault::kind) > 0;
         });
}

void write_report(Failure& failure) {
  const std::filesystem::path folder = std::filesystem::path{failure.file}.replace_extension();
  Runner runner{1};
  runner.run_once({.scenario = &failure.scenario,
                   .name = folder.filename().string(),
                   .seed = failure.scenario.seed,
                   .out = folder,
                   .root_cause = explain_root_cause(failure)},
                  [&](const Result& result) {
                    if (result.verdict != Verdict::error) failure.report = folder / "report.html";
                  });
  runner.finish();
}

void examine(Failure& failure, const DiagnoseOptions& options) {
  if (is_interrupted() || failure.check == determinism_check) return;
  if (options.on_start) options.on_start(failure);
  try {
    shrink(failure, options.jobs, options.time_limit);
    find_root_cause(failure, options.jobs, options.time_limit);
    save_failure(failure);
    write_report(failure);
  } catch (const Interrupted&) {
    failure.notes.emplace_back("interrupted before it was shrunk and explained");
  }
}

}  // namespace

std::vector<Failure> diagnose(std::vector<Failure> failures, const DiagnoseOptions& options) {
  std::vector<Failure> causes;
  for (Failure& failure : failures) {
    const auto known =
        std::ranges::find_if(causes, [&](const Failure& cause) { return explains(cause, failure); });
    if (known != causes.end()) {
      ++known->count;
      continue;
    }
    save_failure(failure);
    if (std::ranges::count(causes, failure.check, &Failure::check) < max_causes_per_check)
      examine(failure, options);
    causes.push_back(std::move(failure));
  }
  return causes;
}

}  // namespace tarry::sim
