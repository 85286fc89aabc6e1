#include "sim/cli/cli.hpp"

#include <fmt/core.h>
#include <librdkafka/rdkafka.h>

#include <CLI/CLI.hpp>

#include "sim/cli/run_command.hpp"
#include "sim/run/fork_pool.hpp"
#include "sim/world/subjects.hpp"

namespace tarry::sim {
namespace {

CLI::Validator whole_number(std::int64_t least, std::int64_t most) {
  return CLI::Range{least, most}.description("");
}

CLI::App* add_run(CLI::App& app, RunOptions& options) {
  CLI::App* run = app.add_subcommand("run", "Run scenario files, or every one in a folder, and judge them");
  run->add_option("FILE|DIR", options.paths, "Scenarios")->required();
  run->add_option("--seed", options.seed, "The first seed (default: the scenario's)")
      ->check(whole_number(0, INT64_MAX));
  run->add_option("--seeds", options.seeds, "How many seeds to run")->check(whole_number(1, INT32_MAX));
  run->add_option("--jobs", options.jobs, "Runs at once (default: one for each core)")
      ->check(whole_number(1, 512));
  run->add_option("--subject", options.subject, "The code to test (default: the scenario's)")
      ->check(CLI::IsMember{subject_names()});
  run->add_flag("--twice", options.twice,
                "Run each again on a scrambled heap, and show the first difference");
  run->add_option("--out", options.out, "Write each run's history, log and plots to a folder in this one");
  run->add_flag("--no-plots", options.no_plots, "With --out, draw nothing");
  run->add_flag("--json", options.json, "Print one JSON object for each run");
  run->footer("Example: tarry-sim run scenarios/core --seeds 10");
  return run;
}

ExitCode dispatch(int argc, char** argv) {
  CLI::App app{
      "Runs Tarry's engine on real librdkafka in virtual time, injects faults, and checks the result.",
      "tarry-sim"};
  app.require_subcommand(1);
  app.set_version_flag("--version",
                       fmt::format("tarry-sim {} (librdkafka {})", TARRY_VERSION, rd_kafka_version_str()));
  RunOptions run_options;
  run_options.jobs = available_cores();
  add_run(app, run_options);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? ExitCode::passed : ExitCode::bad_input;
  }
  return run_command(run_options);
}

}  // namespace

int command_line(int argc, char** argv) {
  try {
    return static_cast<int>(dispatch(argc, argv));
  } catch (const ConfigError& error) {
    fmt::print(stderr, "{}\n", error.what());
    return static_cast<int>(ExitCode::bad_input);
  } catch (const std::exception& error) {
    fmt::print(stderr, "tarry-sim could not go on: {}\n", error.what());
    return static_cast<int>(ExitCode::harness_error);
  }
}

}  // namespace tarry::sim
