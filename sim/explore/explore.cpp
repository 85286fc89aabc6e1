#include "sim/explore/explore.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <memory>

#include "sim/explore/guided_search.hpp"
#include "sim/run/interruption.hpp"
#include "sim/run/runner.hpp"

namespace tarry::sim {
namespace {

/// One run in this many is repeated on a scrambled heap, to test determinism.
constexpr std::uint64_t repeat_every = 16;
constexpr std::size_t max_later_failures_saved = 100;

/// How many of the earlier runs the choice of a run may depend on. The others may still be under way. The
/// number must not depend on `jobs`, or the search would.
std::uint64_t runs_known_before(std::uint64_t run) {
  return run - std::min(run, std::clamp<std::uint64_t>(run / 4, 16, 256));
}

std::string file_stem(std::string_view check, Seed seed) {
  return fmt::format("{}-{}", check, static_cast<std::uint64_t>(seed));
}

class Exploration {
 public:
  Exploration(const ExploreOptions& options, std::function<void(const ExploreReport&)> on_progress)
      : options_{&options},
        on_progress_{std::move(on_progress)},
        space_{options},
        search_{space_, options.corpus} {
    report_.is_guided = options.guided;
    report_.warnings = search_.load_corpus();
  }

  ExploreReport run() {
    try {
      run_scenarios();
    } catch (const Interrupted&) {
      report_.warnings.emplace_back("interrupted: the runs that had not ended are left out");
    }
    while (!ended_.empty()) learn_from_next();
    return std::move(report_);
  }

 private:
  struct EndedRun {
    std::shared_ptr<const Scenario> scenario;
    Coverage coverage;
  };

  [[nodiscard]] bool stopped_by_failure() const { return !options_->keep_going && !report_.failures.empty(); }

  void run_scenarios() {
    const auto started = std::chrono::steady_clock::now();
    Runner runner{options_->jobs};
    for (std::uint64_t run = 0; !options_->runs || run < options_->shard.share_of(*options_->runs); ++run) {
      while (options_->guided && learned_ < runs_known_before(run) && !stopped_by_failure()) {
        if (ended_.empty()) {
          runner.wait_for_progress();
        } else {
          learn_from_next();
        }
      }
      if (stopped_by_failure()) return;
      if (options_->time_limit && std::chrono::steady_clock::now() - started >= *options_->time_limit) break;
      submit(runner, run);
    }
    if (!stopped_by_failure()) runner.finish();
  }

  void submit(Runner& runner, std::uint64_t run) {
    const Shard& shard = options_->shard;
    const Seed seed{static_cast<std::uint64_t>(options_->first_seed) + shard.index + (run * shard.count)};
    const auto scenario =
        std::make_shared<const Scenario>(options_->guided ? search_.choose(seed) : space_.draw(seed));
    const bool twice = run % repeat_every == 0;
    const auto receive = [this, scenario, seed, twice](const Result& result) {
      // Runs after the first failure are ignored, so that the report does not depend on the number of jobs.
      if (stopped_by_failure()) return;
      report_.repeated_runs += twice ? 1 : 0;
      add_to_report(*scenario, seed, result);
      // Variations of a failing run would mostly find the same failure again.
      if (options_->guided)
        ended_.push_back({scenario, result.verdict == Verdict::pass ? result.coverage : Coverage{}});
      on_progress_(report_);
    };
    const RunRequest request{
        .scenario = scenario.get(), .seed = scenario->seed, .wants_coverage = options_->guided};
    if (twice) {
      runner.run_twice(request, options_->out / file_stem(determinism_check, seed), receive);
    } else {
      runner.run_once(request, receive);
    }
  }

  void learn_from_next() {
    search_.learn(*ended_.front().scenario, ended_.front().coverage);
    ended_.pop_front();
    ++learned_;
    report_.corpus_size = search_.corpus_size();
    report_.situations = search_.situations();
  }

  void add_to_report(const Scenario& scenario, Seed seed, const Result& result) {
    if (result.bad_input) throw ConfigError{result.error};
    ++report_.runs;
    report_.virtual_s += result.virtual_s;
    report_.checked.push_back(result.stats.checked);
    for (const auto& [probe, count] : result.probes) report_.probes[probe] += count > 0 ? 1 : 0;
    for (const Fault& fault : scenario.faults) ++report_.faults[fault.kind];
    if (result.verdict != Verdict::pass) report_.failed_seeds.push_back(static_cast<std::uint64_t>(seed));
    for (Failure& failure : failures_of(scenario, result)) {
      failure.file = options_->out / (file_stem(failure.check, seed) + ".toml");
      const bool is_first = std::ranges::count(report_.failures, failure.check, &Failure::check) == 0;
      if (is_first) save_failure(failure);
      if (!is_first && report_.later_failures.size() < max_later_failures_saved) save_as_later(failure);
      (is_first ? report_.failures : report_.later_failures).push_back(std::move(failure));
    }
  }

  /// A guided run cannot be made again from its seed alone, and it may only look like a known failure.
  void save_as_later(Failure failure) const {
    const std::filesystem::path folder = options_->out / "later";
    std::filesystem::create_directories(folder);
    failure.file = folder / failure.file.filename();
    save_failure(failure);
  }

  const ExploreOptions* options_;
  std::function<void(const ExploreReport&)> on_progress_;
  SearchSpace space_;
  GuidedSearch search_;
  std::deque<EndedRun> ended_;  ///< Those that the search has yet to learn from.
  std::uint64_t learned_ = 0;
  ExploreReport report_;
};

}  // namespace

ExploreReport explore(const ExploreOptions& options,
                      const std::function<void(const ExploreReport&)>& on_progress) {
  return Exploration{options, on_progress}.run();
}

}  // namespace tarry::sim
