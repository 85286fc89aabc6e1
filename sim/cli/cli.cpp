#include <fmt/core.h>
#include <librdkafka/rdkafka.h>

#include <CLI/CLI.hpp>

#include "sim/cli/explore_command.hpp"
#include "sim/cli/plot_command.hpp"
#include "sim/cli/run_command.hpp"
#include "sim/run/fork_pool.hpp"
#include "sim/subjects/subjects.hpp"

namespace tarry::sim {
namespace {

CLI::Validator whole_number(std::int64_t least, std::int64_t most) {
  return CLI::Range{least, most}.description("");
}

/// The options that every command has.
void add_common(CLI::App& command, auto& options, const char* seed_help) {
  options.jobs = available_cores();
  command.add_option("--seed", options.seed, seed_help)->check(whole_number(0, INT64_MAX / 2));
  command.add_option("--jobs", options.jobs, "Runs at once (default: one for each core)")
      ->check(whole_number(1, 512));
  command.add_option("--subject", options.subject, "The code to test")->check(CLI::IsMember{subject_names()});
}

void add_shrinking(CLI::App& command, ShrinkOptions& options) {
  command.add_option("--out", options.out, "The folder for failing scenarios")->capture_default_str();
  command.add_option("--shrink-for", options.shrink_for, "The time limit for shrinking each")
      ->capture_default_str();
}

CLI::App* add_run(CLI::App& app, RunOptions& options) {
  CLI::App* run = app.add_subcommand("run", "Run scenario files, or every one in a folder, and judge them");
  run->add_option("FILE|DIR", options.paths, "Scenarios")->required();
  add_common(*run, options, "The first seed (default: the scenario's)");
  run->add_option("--seeds", options.seeds, "How many seeds to run")->check(whole_number(1, INT32_MAX));
  run->add_flag("--twice", options.twice,
                "Run each again on a scrambled heap, and show the first difference");
  run->add_flag("-v,--verbose", options.verbose,
                "Trace one run in virtual time, with librdkafka's debug lines")
      ->excludes("--twice");
  run->add_option("--out", options.out,
                  "Write each run's report, plots, history and log to a folder in this one");
  run->add_flag("--no-plots", options.no_plots, "With --out, write no plots and no report");
  run->add_flag("--json", options.json, "Print one JSON object for each run");
  run->add_option("--junit", options.junit, "Also write the results to this file, as JUnit XML");
  CLI::Option* live =
      run->add_option("--live", options.live.brokers, "Run in real time on these Kafka brokers")
          ->excludes("--twice", "--verbose");
  run->add_option("--broker-command", options.live.broker_command,
                  "With --live, a program that takes `stop N` and `start N`")
      ->needs(live);
  run->footer(
      "Examples:\n  tarry-sim run scenarios/core --seeds 10\n  tarry-sim run scenarios/demo.toml --out out");
  return run;
}

CLI::App* add_explore(CLI::App& app, ExploreFlags& options, ShrinkOptions& common) {
  CLI::App* explore = app.add_subcommand("explore", "Run random scenarios until one fails, and shrink it");
  explore->add_option("--for", options.time_limit, "How long to hunt (default: 60s, unless --runs is given)");
  explore->add_option("--runs", options.runs, "How many scenarios, over all shards")
      ->check(whole_number(1, INT64_MAX / 2));
  add_common(*explore, common, "The seed of the first scenario (default: 1)");
  explore->add_option("--shard", options.shard, "I/N: take only the Ith of every N scenarios");
  explore->add_option("--config", options.config, "Use the routes and properties of this production file");
  explore->add_flag("--keep-going", options.keep_going,
                    "Hunt on after a failure, and keep the first for each check");
  add_shrinking(*explore, common);
  explore->add_flag("--json", options.json, "Print one JSON object");
  explore->footer("Example: tarry-sim explore --for 8s --subject recipe-pause-seek");
  return explore;
}

void add_shrink(CLI::App& app, std::string& file, ShrinkOptions& options) {
  CLI::App* shrink =
      app.add_subcommand("shrink", "Reduce a failing scenario while the same check still fails");
  shrink->add_option("FILE", file, "A scenario")->required();
  add_common(*shrink, options, "The seed on which it fails (default: the scenario's)");
  add_shrinking(*shrink, options);
  shrink->footer("Example: tarry-sim shrink scenarios/core/crash.toml --subject recipe-pause-seek");
}

CLI::App* add_plot(CLI::App& app, std::vector<std::string>& folders, std::string& out) {
  CLI::App* plot = app.add_subcommand("plot", "Draw the lateness of several runs over each other");
  plot->add_option("RUN_DIR", folders, "Folders that `run --out` made")->required();
  plot->add_option("--out", out, "The folder for the pictures")->capture_default_str();
  plot->footer("Example: tarry-sim plot out/tarry/crash-1 out/recipe/crash-1");
  return plot;
}

ExitCode dispatch(int argc, char** argv) {
  CLI::App app{
      "Runs Tarry's engine on real librdkafka in virtual time, injects faults, and checks the result.",
      "tarry-sim"};
  app.require_subcommand(1);
  app.set_version_flag("--version",
                       fmt::format("tarry-sim {} (librdkafka {})", TARRY_VERSION, rd_kafka_version_str()));
  RunOptions run_options;
  ExploreFlags explore_options;
  ShrinkOptions shrink_options;
  std::string failing_file;
  const CLI::App* run = add_run(app, run_options);
  const CLI::App* explore = add_explore(app, explore_options, shrink_options);
  add_shrink(app, failing_file, shrink_options);
  std::vector<std::string> folders;
  std::string plot_out = "out/plot";
  const CLI::App* plot = add_plot(app, folders, plot_out);
  app.footer(
      "Examples:\n  tarry-sim run scenarios/demo.toml --out out\n  tarry-sim explore --for 60s --config "
      "tarry.toml\n\n"
      "Exit codes: 0 all passed, 1 a check failed, 2 bad input, 3 a run could not be judged.");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? ExitCode::passed : ExitCode::bad_input;
  }
  if (plot->parsed()) {
    plot_command(folders, plot_out);
    return ExitCode::passed;
  }
  if (run->parsed()) return run_command(run_options);
  return explore->parsed() ? explore_command(explore_options, shrink_options)
                           : shrink_command(failing_file, shrink_options);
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
