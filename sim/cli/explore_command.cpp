#include "sim/cli/explore_command.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include <span>
#include <sstream>

#include "sim/cli/progress_bar.hpp"
#include "sim/explore/explore.hpp"
#include "sim/run/files.hpp"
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

/// Parses `--shard I/N`. N/N and 0/N are the same shard, so a CI matrix may count from either 0 or 1.
void read_shard(const std::string& text, ExploreOptions& options) {
  std::istringstream in{text};
  int index = -1;
  int count = 0;
  char slash = 0;
  if (!(in >> index >> slash >> count) || !in.eof() || slash != '/' || count < 1 || index < 0 ||
      index > count) {
    throw ConfigError{fmt::format("--shard: {} is not I/N with I from 1 to N", quoted_for_message(text))};
  }
  options.shard_count = static_cast<std::uint64_t>(count);
  options.shard_index = static_cast<std::uint64_t>((index + count - 1) % count);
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
                         .jobs = common.jobs,
                         .fault_kinds = flags.faults,
                         .keep_going = flags.keep_going,
                         .out = common.out};
  if (!flags.time_limit.empty()) options.time_limit = read_duration_flag("--for", flags.time_limit);
  if (!options.time_limit && !options.runs) options.time_limit = 60s;
  if (!common.subject.empty()) options.subject = common.subject;
  options.checks = common.checks;
  if (!flags.late.empty()) options.late = read_duration_flag("--late", flags.late);
  if (options.late > limits::time)
    throw ConfigError{
        fmt::format("--late: it is past the simulator's limit of {}", duration_to_text(limits::time))};
  read_shard(flags.shard, options);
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
    const double by_runs = options.runs ? static_cast<double>(report.runs * options.shard_count) /
                                              static_cast<double>(*options.runs)
                                        : 0;
    progress.show(
        std::max(by_time, by_runs),
        fmt::format("{} runs in {:.0f} s, {:.1f} simulated hours, {} failed", report.runs,
                    progress.elapsed().count(), report.virtual_s / 3600, report.failed_seeds.size()));
  });
}

double median(std::vector<double> values) {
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

void print_json(const ExploreReport& report, double wall_s) {
  nlohmann::ordered_json json{{"runs", report.runs}, {"wall_s", wall_s}, {"virtual_s", report.virtual_s}};
  json["failures"] = nlohmann::ordered_json::array();
  std::set<std::string> hints;
  for (const Failure& failure : report.failures) {
    json["failures"].push_back(
        {{"check", failure.check}, {"file", failure.file.string()}, {"example", failure.example}});
    for (const std::string& note : failure.notes) hints.insert(note);
  }
  json["failed_seeds"] = report.failed_seeds;
  json["hints"] = hints;
  json["checked"] = median(report.checked);
  json["repeated_runs"] = report.repeated_runs;
  json["faults"] = report.faults;
  json["probes"] = report.probes;
  json["unreached_probes"] = unreached_probes(report);
  fmt::print("{}\n", json.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace));
}

void print_summary(const ExploreReport& report, double wall_s) {
  std::ranges::for_each(report.failures, print_failure);
  if (report.failed_seeds.size() > 1) {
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
  fmt::print("In the median run, {:.0f}% of the delivered records had no excuse for being late.\n",
             100 * median(report.checked));
  fmt::print("{} runs ({} of them twice) in {:.1f} s, {:.1f} simulated hours: {} failed\n", report.runs,
             report.repeated_runs, wall_s, report.virtual_s / 3600, report.failed_seeds.size());
}

}  // namespace

ExitCode explore_command(const ExploreFlags& flags, const ShrinkFlags& common) {
  const auto started = Clock::now();
  const ExploreOptions options = to_explore_options(flags, common);
  const Duration shrink_for = shrink_time(common, options.base && options.base->command);
  make_output_folder(options.out);

  ExploreReport report;
  try {
    report = explore_with_progress(options);
  } catch (const ConfigError& error) {
    const std::string& file = flags.from.empty() ? flags.config : flags.from;
    throw ConfigError{file.empty() ? error.what() : fmt::format("{}:1: {}", file, error.what())};
  }

  if (report.runs == 0) throw ConfigError{"nothing was run: --for, --runs or --shard leaves no room"};
  for (Failure& failure : report.failures) announce_and_shrink(failure, options.jobs, shrink_for);
  (flags.json ? print_json : print_summary)(report, seconds_since(started));
  return exit_code(report.failures);
}

}  // namespace tarry::sim
