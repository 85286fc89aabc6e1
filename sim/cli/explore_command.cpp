#include "sim/cli/explore_command.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "sim/cli/explore_summary.hpp"
#include "sim/cli/progress_bar.hpp"
#include "sim/cli/shard_flag.hpp"
#include "sim/cli/terminal.hpp"
#include "sim/explore/explore.hpp"
#include "sim/run/files.hpp"
#include "sim/run/interruption.hpp"
#include "sim/run/known_names.hpp"
#include "sim/scenario/engine_settings.hpp"
#include "sim/scenario/first_scenario.hpp"
#include "sim/scenario/limits.hpp"
#include "sim/scenario/text.hpp"

namespace tarry::sim {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>{Clock::now() - start}.count();
}

Config load_config_to_explore(const std::string& file) {
  Config config = load_engine_config(file);
  for (const Route& route : config.routes) {
    if (route.delay <= limits::time / 2) continue;
    throw ConfigError{
        fmt::format("{}:1: the delay of {} is too long to explore", file, quoted_for_message(route.name))};
  }
  return config;
}

/// A command with no scenario gets the one that `init` prints for it.
Scenario load_base(const ExploreFlags& flags, const ShrinkFlags& common, std::optional<Duration> late) {
  if (!flags.config.empty())
    throw ConfigError{"--config: a program's routes come from a scenario, so use --from"};
  ParseOptions options = parse_options(common);
  options.late_needs_bound = true;
  Scenario base = flags.from.empty() ? parse_scenario(first_scenario({}), "", known_names(), options)
                                     : load_scenario(flags.from, known_names(), options);
  forget_expected_outcome(base);
  base = with_flags(std::move(base), common);
  if (!late) return base;
  base.expect.late = *late;
  if (!base.expect.checks.empty() && std::ranges::count(base.expect.checks, "late") == 0)
    base.expect.checks.emplace_back("late");
  return base;
}

ExploreOptions to_explore_options(const ExploreFlags& flags, const ShrinkFlags& common) {
  ExploreOptions options{.first_seed = Seed{common.seed.value_or(1)},
                         .runs = flags.runs,
                         .shard = read_shard_flag(flags.shard),
                         .jobs = common.jobs,
                         .fault_kinds = flags.faults,
                         .keep_going = flags.keep_going,
                         .guided = !flags.random,
                         .corpus = flags.corpus,
                         .out = common.out};
  if (!flags.time_limit.empty()) options.time_limit = read_duration_flag("--for", flags.time_limit);
  if (!options.time_limit && !options.runs) options.time_limit = 60s;
  if (!common.subject.empty()) options.subject = common.subject;
  options.checks = common.checks;
  if (!flags.late.empty()) options.late = read_duration_flag("--late", flags.late);
  if (options.late > limits::time)
    throw ConfigError{
        fmt::format("--late: it is past the simulator's limit of {}", duration_to_text(limits::time))};
  if (!flags.from.empty() || !common.command.empty()) {
    options.base = load_base(flags, common, options.late);
    return options;
  }
  if (std::ranges::count(options.checks, props::custom_check) > 0)
    throw ConfigError{"--checks: `custom` runs the `command` of a scenario's [expect], so add --from"};
  if (options.subject != engine_subject && !options.late && std::ranges::count(options.checks, "late") > 0) {
    throw ConfigError{"--checks: `late` needs a bound for this subject, so add --late"};
  }
  if (!flags.config.empty()) options.config = load_config_to_explore(flags.config);
  return options;
}

ExploreReport explore_with_progress(const ExploreOptions& options) {
  ProgressBar progress;
  std::size_t announced = 0;
  return explore(options, [&](const ExploreReport& report) {
    for (; announced < report.failures.size(); ++announced) {
      const Failure& failure = report.failures[announced];
      progress.clear();
      fmt::print(stderr, "run {} fails {}; saved as {}\n", report.runs, failure.check, failure.file.string());
    }
    const double by_time = options.time_limit ? progress.elapsed() / *options.time_limit : 0;
    const double by_runs = options.runs ? static_cast<double>(report.runs * options.shard.count) /
                                              static_cast<double>(*options.runs)
                                        : 0;
    progress.show(
        std::max(by_time, by_runs),
        fmt::format("{} runs in {:.0f} s, {:.1f} simulated hours, {} failed", report.runs,
                    progress.elapsed().count(), report.virtual_s / 3600, report.failed_seeds.size()));
  });
}

}  // namespace

ExitCode explore_command(const ExploreFlags& flags, const ShrinkFlags& common) {
  const auto started = Clock::now();
  const ExploreOptions options = to_explore_options(flags, common);
  const DiagnoseOptions diagnosis = diagnose_options(common, options.base && options.base->command);
  for (const std::filesystem::path& folder :
       {options.out, options.corpus, std::filesystem::path{flags.junit}.parent_path()})
    make_output_folder(folder);
  catch_interruptions();

  ExploreReport report;
  try {
    report = explore_with_progress(options);
  } catch (const ConfigError& error) {
    const std::string& file = flags.from.empty() ? flags.config : flags.from;
    throw ConfigError{file.empty() ? error.what() : fmt::format("{}:1: {}", file, error.what())};
  }

  for (const std::string& warning : report.warnings) fmt::print(stderr, "{}\n", printable(warning));
  if (report.runs == 0 && !is_interrupted())
    throw ConfigError{"nothing was run: --for, --runs or --shard leaves no room"};

  std::ranges::move(std::exchange(report.later_failures, {}), std::back_inserter(report.failures));
  report.failures = diagnose(std::move(report.failures), diagnosis);
  if (!flags.junit.empty()) write_file(flags.junit, to_junit(report, seconds_since(started)));
  if (flags.json) {
    fmt::print("{}\n", to_json(report, seconds_since(started)));
  } else {
    print_summary(report, seconds_since(started));
  }
  return exit_code(report.failures);
}

}  // namespace tarry::sim
