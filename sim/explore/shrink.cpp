#include "sim/explore/shrink.hpp"

#include <algorithm>
#include <optional>

#include "sim/explore/simplify.hpp"
#include "sim/run/runner.hpp"

namespace tarry::sim {
namespace {

using Deadline = std::chrono::steady_clock::time_point;

struct SuccessfulStep {
  std::size_t index;  ///< The step's position in the list of simplifications.
  Failure failure;
};

/// Returns the first simplification that still fails the check. The search begins at index `start`, and wraps
/// around at the end of the list.
std::optional<SuccessfulStep> first_failing(const Failure& failure, std::size_t start, std::size_t jobs,
                                            Deadline deadline) {
  const std::vector<Scenario> candidates = simplifications(failure.scenario);
  std::optional<SuccessfulStep> found;
  Runner runner{jobs};
  for (std::size_t n = 0; n < candidates.size() && !found && std::chrono::steady_clock::now() < deadline;
       ++n) {
    const std::size_t index = (start + n) % candidates.size();
    const Scenario& candidate = candidates[index];
    runner.run_once({.scenario = &candidate, .seed = candidate.seed}, [&, index](const Result& result) {
      if (found || result.bad_input) return;
      for (Failure& each : failures_of(candidates[index], result)) {
        if (each.check == failure.check) found = SuccessfulStep{index, std::move(each)};
      }
    });
  }
  if (!found) runner.finish();
  return found;
}

}  // namespace

void shrink(Failure& failure, std::size_t jobs, Duration time_limit) {
  if (failure.check == determinism_check) return;
  const Deadline deadline = std::chrono::steady_clock::now() + time_limit;
  // Each search begins where the last one succeeded, since the steps before that are likely to fail again.
  std::size_t start = 0;
  while (std::optional<SuccessfulStep> step = first_failing(failure, start, jobs, deadline)) {
    start = step->index;
    failure.scenario = std::move(step->failure.scenario);
    failure.example = std::move(step->failure.example);
    failure.notes = std::move(step->failure.notes);
    save_failure(failure);
  }
}

}  // namespace tarry::sim
