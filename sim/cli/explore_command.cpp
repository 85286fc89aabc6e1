#include "sim/cli/explore_command.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <span>
#include <sstream>

#include "sim/cli/progress.hpp"
#include "sim/explore/explore.hpp"
#include "sim/explore/shrink.hpp"
#include "sim/run/files.hpp"
#include "sim/run/known_names.hpp"
#include "sim/run/runner.hpp"
#include "sim/scenario/engine_settings.hpp"
#include "sim/scenario/limits.hpp"
#include "sim/scenario/parse.hpp"
#include "sim/scenario/text.hpp"

namespace tarry::sim {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>{Clock::now() - start}.count();
}

Duration read_duration(const char* flag, const std::string& text) {
  try {
    const Duration length = duration_from_text(text);
    if (length < Duration::zero()) throw ConfigError{"it must not be negative"};
    return length;
  } catch (const ConfigError& error) {
    throw ConfigError{fmt::format("{}: {}", flag, error.what())};
  }
}

/// N/N and 0/N are the same shard, so a CI matrix may count from either 0 or 1.
void read_shard(const std::string& text, ExploreOptions& plan) {
  std::istringstream in{text};
  int index = -1;
  int count = 0;
  char slash = 0;
  if (!(in >> index >> slash >> count) || !in.eof() || slash != '/' || count < 1 || index < 0 ||
      index > count) {
    throw ConfigError{fmt::format("--shard: {} is not I/N with I from 1 to N", quoted_for_message(text))};
  }
  plan.shards = static_cast<std::uint64_t>(count);
  plan.shard = static_cast<std::uint64_t>((index + count - 1) % count);
}

Config read_production_file(const std::string& file) {
  Config config = load_engine_config(file);
  for (const Route& route : config.routes) {
    if (route.delay <= limits::time / 2) continue;
    throw ConfigError{
        fmt::format("{}:1: the delay of {} is too long to explore", file, quoted_for_message(route.name))};
  }
  return config;
}

ExploreOptions make_plan(const ExploreFlags& options, const ShrinkOptions& common) {
  ExploreOptions plan{.first_seed = Seed{common.seed.value_or(1)},
                      .runs = options.runs,
                      .jobs = common.jobs,
                      .keep_going = options.keep_going,
                      .out = common.out};
  if (!options.time_limit.empty()) plan.time_limit = read_duration("--for", options.time_limit);
  if (!plan.time_limit && !plan.runs) plan.time_limit = 60s;
  if (!common.subject.empty()) plan.subject = common.subject;
  if (!options.config.empty()) plan.config = read_production_file(options.config);
  read_shard(options.shard, plan);
  return plan;
}

ExploreReport hunt_in_view(const ExploreOptions& plan) {
  Progress progress;
  std::size_t announced = 0;
  return hunt(plan, [&](const ExploreReport& report) {
    for (; announced < report.failures.size(); ++announced) {
      const Failure& failure = report.failures[announced];
      progress.wipe();
      fmt::print(stderr, "run {} fails {}; saved as {}\n", report.runs, failure.check, failure.file.string());
    }
    const double by_time = plan.time_limit ? progress.elapsed() / *plan.time_limit : 0;
    const double by_runs =
        plan.runs ? static_cast<double>(report.runs * plan.shards) / static_cast<double>(*plan.runs) : 0;
    progress.show(
        std::max(by_time, by_runs),
        fmt::format("{} runs in {:.0f} s, {:.1f} simulated hours, {} failed", report.runs,
                    progress.elapsed().count(), report.virtual_s / 3600, report.failed_seeds.size()));
  });
}

ExitCode exit_code(const std::vector<Failure>& failures) {
  const auto unjudged = [](const Failure& failure) {
    return failure.check == "harness" || failure.check == "determinism";
  };
  if (std::ranges::any_of(failures, unjudged)) return ExitCode::harness_error;
  return failures.empty() ? ExitCode::passed : ExitCode::failed;
}

void shrink_in_view(Failure& failure, std::size_t jobs, Duration limit) {
  fmt::print(stderr, "shrinking {} for up to {}\n", failure.file.string(), duration_to_text(limit));
  shrink(failure, jobs, limit);
}

void print_failure(const Failure& failure) {
  fmt::print("{}: {}\n  {} (faults: {}, records: {})\n", failure.check, failure.example,
             failure.file.string(), failure.scenario.faults.size(), count_records(failure.scenario));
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
  for (const Failure& failure : report.failures) {
    json["failures"].push_back(
        {{"check", failure.check}, {"file", failure.file.string()}, {"example", failure.example}});
  }
  json["failed_seeds"] = report.failed_seeds;
  json["repeated_runs"] = report.repeated;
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
  fmt::print("{} runs ({} of them twice) in {:.1f} s, {:.1f} simulated hours: {} failed\n", report.runs,
             report.repeated, wall_s, report.virtual_s / 3600, report.failed_seeds.size());
}

}  // namespace

ExitCode explore_command(const ExploreFlags& options, const ShrinkOptions& common) {
  const auto started = Clock::now();
  const ExploreOptions plan = make_plan(options, common);
  const Duration shrink_for = read_duration("--shrink-for", common.shrink_for);
  make_output_folder(plan.out);

  ExploreReport report;
  try {
    report = hunt_in_view(plan);
  } catch (const ConfigError& error) {
    throw ConfigError{options.config.empty() ? error.what()
                                             : fmt::format("{}:1: {}", options.config, error.what())};
  }

  if (report.runs == 0) throw ConfigError{"nothing was run: --for, --runs or --shard leaves no room"};
  for (Failure& failure : report.failures) shrink_in_view(failure, plan.jobs, shrink_for);
  (options.json ? print_json : print_summary)(report, seconds_since(started));
  return exit_code(report.failures);
}

ExitCode shrink_command(const std::string& file, const ShrinkOptions& options) {
  const Duration shrink_for = read_duration("--shrink-for", options.shrink_for);
  Scenario scenario = load_scenario(file, known_names());
  if (options.seed) scenario.seed = Seed{*options.seed};
  if (!options.subject.empty()) scenario.subject = options.subject;
  // Neither would be true of what is left.
  scenario.description.clear();
  scenario.expect.violations.clear();

  std::vector<Failure> failures;
  Runner runner{1};
  runner.run_once({.scenario = &scenario, .seed = scenario.seed}, [&](const Result& result) {
    if (result.bad_input) throw ConfigError{fmt::format("{}:1: {}", file, result.error)};
    failures = failures_of(scenario, result);
  });
  runner.finish();
  if (failures.empty()) {
    fmt::print("{} fails no check on seed {}, so there is nothing to shrink\n", file,
               static_cast<std::uint64_t>(scenario.seed));
  }

  for (Failure& failure : failures) {
    make_output_folder(options.out);
    failure.file = std::filesystem::path{options.out} /
                   fmt::format("{}-{}.toml", std::filesystem::path{file}.stem().string(), failure.check);
    save(failure);
    shrink_in_view(failure, options.jobs, shrink_for);
    print_failure(failure);
  }
  return exit_code(failures);
}

}  // namespace tarry::sim
