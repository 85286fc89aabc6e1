// Defines the commands and flags of `tarry-sim`, and turns exceptions into exit codes. `command_line` is
// declared in the public header tarry/sim.hpp, so that users can build a simulator with their own subjects.

#include <fmt/core.h>
#include <librdkafka/rdkafka.h>

#include <CLI/CLI.hpp>

#include "sim/cli/check_command.hpp"
#include "sim/cli/explore_command.hpp"
#include "sim/cli/init_command.hpp"
#include "sim/cli/plot_command.hpp"
#include "sim/cli/run_command.hpp"
#include "sim/cli/serve_command.hpp"
#include "sim/cli/shrink_command.hpp"
#include "sim/run/fork_pool.hpp"
#include "sim/run/interruption.hpp"
#include "sim/scenario/fault_kinds.hpp"
#include "sim/subjects/subjects.hpp"

namespace tarry::sim {
namespace {

CLI::Validator whole_number(std::int64_t min, std::int64_t max) {
  return CLI::Range{min, max}.description("");
}

void add_checks_flag(CLI::App& command, std::vector<std::string>& checks) {
  command.add_option("--checks", checks, "Apply only these checks, as A,B")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember{props::check_names()});
}

/// Adds the flags that `run`, `explore` and `shrink` share.
void add_common_flags(CLI::App& command, ScenarioFlags& flags, const char* seed_help) {
  flags.jobs = available_cores();
  command.add_option("--seed", flags.seed, seed_help)->check(whole_number(0, INT64_MAX / 2));
  command.add_option("--jobs", flags.jobs, "Runs at once (default: one for each core)")
      ->check(whole_number(1, 512));
  command.add_option("--subject", flags.subject, "The code to test")->check(CLI::IsMember{subject_names()});
  add_checks_flag(command, flags.checks);
}

void add_shrink_flags(CLI::App& command, ShrinkFlags& flags) {
  command.add_option("--out", flags.out, "The folder for failing scenarios")->capture_default_str();
  command.add_option("--shrink-for", flags.shrink_for,
                     "The time limit for shrinking each failure, and again for explaining it (default: 30s, "
                     "or 3m for a program)");
}

CLI::App* add_run_command(CLI::App& app, RunFlags& flags) {
  CLI::App* run = app.add_subcommand("run", "Run scenario files, or every one in a folder, and judge them");
  run->add_option("FILE|DIR", flags.paths, "Scenarios")->required();
  add_common_flags(*run, flags, "The first seed (default: the scenario's)");
  run->add_option("--seeds", flags.seeds, "How many seeds to run")->check(whole_number(1, INT32_MAX));
  run->add_option("--set", flags.set,
                  "KEY=V1,V2: run with each value of a key, such as cluster.latency=1ms,10ms")
      ->allow_extra_args(false);
  run->add_option("--shard", flags.shard, "I/N: make only the Ith of every N runs");
  run->add_flag("--twice", flags.twice, "Run each again on a scrambled heap, and show the first difference");
  run->add_flag("-v,--verbose", flags.verbose, "Trace one run in virtual time, with librdkafka's debug lines")
      ->excludes("--twice");
  run->add_option("--out", flags.out,
                  "Write each run's report, plots, history and log to a folder in this one");
  run->add_option("--keep", flags.keep, "With --out, which runs get a folder")
      ->check(CLI::IsMember{{"all", "failed"}});
  run->add_flag("--no-plots", flags.no_plots, "With --out, write no plots and no report");
  run->add_flag("--json", flags.json, "Print one JSON object for each run");
  run->add_option("--junit", flags.junit, "Also write the results to this file, as JUnit XML");
  CLI::Option* live = run->add_option("--live", flags.live.brokers, "Run in real time on these Kafka brokers")
                          ->excludes("--twice", "--verbose");
  run->add_option("--broker-command", flags.live.broker_command,
                  "With --live, a program that takes `stop N` and `start N`")
      ->needs(live);
  run->footer(
      "Examples:\n  tarry-sim run scenarios/core --seeds 10\n  tarry-sim run scenarios/demo.toml --out out\n "
      " tarry-sim run orders.toml -- java -jar app.jar");
  return run;
}

CLI::App* add_explore_command(CLI::App& app, ExploreFlags& flags, ShrinkFlags& common) {
  CLI::App* explore =
      app.add_subcommand("explore", "Search for a scenario that fails, then shrink and explain it");
  explore->add_option("--for", flags.time_limit,
                      "How long to explore (default: 60s, unless --runs is given)");
  explore->add_option("--runs", flags.runs, "How many scenarios, over all shards")
      ->check(whole_number(1, INT64_MAX / 2));
  add_common_flags(*explore, common, "The seed of the first scenario (default: 1)");
  explore->add_option("--shard", flags.shard, "I/N: take only the Ith of every N scenarios");
  explore->add_option("--config", flags.config, "Use the routes and properties of this production file");
  explore->add_option("--from", flags.from, "Keep this scenario, and vary only its faults")
      ->excludes("--config");
  std::vector<std::string> kinds;
  std::ranges::transform(fault_kinds(), std::back_inserter(kinds), &FaultKind::name);
  explore->add_option("--faults", flags.faults, "Draw only these kinds of fault, as A,B")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember{kinds});
  explore->add_option(
      "--late", flags.late,
      "The lateness to allow with no obstacle in the way (default: calculated for the engine, "
      "unchecked for other subjects)");
  explore->add_option("--corpus", flags.corpus,
                      "Start from the scenarios in this folder, and add those that reach something new");
  explore
      ->add_flag("--random", flags.random,
                 "Draw each scenario from its seed alone, and learn nothing from the runs")
      ->excludes("--corpus");
  explore->add_option("--junit", flags.junit, "Also write the failures to this file, as JUnit XML");
  explore->add_flag("--keep-going", flags.keep_going, "Continue after a failure, and report each cause once");
  add_shrink_flags(*explore, common);
  explore->add_flag("--json", flags.json, "Print one JSON object");
  explore->footer(
      "Examples:\n  tarry-sim explore --for 8s --subject recipe-pause-seek\n  tarry-sim explore --from "
      "orders.toml --for 10m");
  return explore;
}

void add_shrink_command(CLI::App& app, std::string& file, ShrinkFlags& flags) {
  CLI::App* shrink =
      app.add_subcommand("shrink", "Reduce a failing scenario while the same check still fails");
  shrink->add_option("FILE", file, "A scenario")->required();
  add_common_flags(*shrink, flags, "The seed on which it fails (default: the scenario's)");
  add_shrink_flags(*shrink, flags);
  shrink->footer("Example: tarry-sim shrink scenarios/core/crash.toml --subject recipe-pause-seek");
}

CLI::App* add_init_command(CLI::App& app, ServiceDescription& service) {
  CLI::App* init =
      app.add_subcommand("init", "Print a first scenario, for the command after -- or for the engine");
  CLI::Option* from = init->add_option("--from", service.from, "The topic that the service reads");
  CLI::Option* to = init->add_option("--to", service.to, "The topic or URL that it writes to, if any");
  init->add_option("--group", service.group, "Its consumer group");
  init->callback([&service, from, to] {
    if (!from->empty() && to->empty()) service.to.clear();
  });
  init->footer("Example: tarry-sim init --from orders --to shipments --group shipper -- java -jar app.jar");
  return init;
}

CLI::App* add_check_command(CLI::App& app, CheckFlags& flags) {
  CLI::App* check = app.add_subcommand("check", "Judge saved histories again");
  check->add_option("RUN_DIR", flags.folders, "Folders that `run --out` made")->required();
  add_checks_flag(*check, flags.checks);
  check->add_flag("--json", flags.json, "Print one JSON object for each run");
  check->footer("Example: tarry-sim check out/demo-1 --checks loss,order");
  return check;
}

CLI::App* add_serve_command(CLI::App& app, ServeFlags& flags) {
  CLI::App* serve = app.add_subcommand(
      "serve", "Run the simulated cluster and a scenario's faults in real time, on loopback");
  serve->add_option("FILE", flags.file,
                    "A scenario (default: three brokers that create topics on first use)");
  serve
      ->add_option("--port", flags.port,
                   "The first broker's port; the others follow it (default: any free ports)")
      ->check(whole_number(0, UINT16_MAX));
  serve->footer("Example: tarry-sim serve --port 9092");
  return serve;
}

CLI::App* add_plot_command(CLI::App& app, std::vector<std::string>& folders, std::string& out) {
  CLI::App* plot = app.add_subcommand("plot", "Draw the lateness of several runs over each other");
  plot->add_option("RUN_DIR", folders, "Folders that `run --out` made")->required();
  plot->add_option("--out", out, "The folder for the pictures")->capture_default_str();
  plot->footer("Example: tarry-sim plot out/tarry/crash-1 out/recipe/crash-1");
  return plot;
}

ExitCode parse_and_run(int argc, char** argv) {
  CLI::App app{
      "Runs a Kafka service or Tarry's engine in virtual time, injects faults, and checks the result.",
      "tarry-sim"};
  app.require_subcommand(1);
  app.set_version_flag("--version",
                       fmt::format("tarry-sim {} (librdkafka {})", TARRY_VERSION, rd_kafka_version_str()));
  RunFlags run_flags;
  ExploreFlags explore_flags;
  ShrinkFlags shrink_flags;
  std::string failing_file;
  const CLI::App* run = add_run_command(app, run_flags);
  const CLI::App* explore = add_explore_command(app, explore_flags, shrink_flags);
  add_shrink_command(app, failing_file, shrink_flags);
  ServiceDescription service;
  const CLI::App* init = add_init_command(app, service);
  CheckFlags check_flags;
  const CLI::App* check = add_check_command(app, check_flags);
  ServeFlags serve_flags;
  const CLI::App* serve = add_serve_command(app, serve_flags);
  std::vector<std::string> folders;
  std::string plot_out = "out/plot";
  const CLI::App* plot = add_plot_command(app, folders, plot_out);
  app.footer(
      "Examples:\n  tarry-sim run scenarios/demo.toml --out out\n  tarry-sim explore --for 60s --config "
      "tarry.toml\n\n"
      "Exit codes: 0 all passed, 1 a check failed, 2 bad input, 3 a run could not be judged.");
  // All that follows "--" is the subject's command, whatever flags it has.
  char** const separator = std::find(argv, argv + argc, std::string_view{"--"});
  try {
    app.parse(static_cast<int>(separator - argv), argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? ExitCode::passed : ExitCode::bad_input;
  }
  if (separator != argv + argc) {
    if (plot->parsed() || serve->parsed() || check->parsed())
      throw ConfigError{"only init, run, explore and shrink take a command after --"};
    service.command.assign(separator + 1, argv + argc);
    if (service.command.empty()) throw ConfigError{"the command after -- is missing"};
    run_flags.command = shrink_flags.command = service.command;
  }
  if (init->parsed()) {
    init_command(service);
    return ExitCode::passed;
  }
  if (plot->parsed()) {
    plot_command(folders, plot_out);
    return ExitCode::passed;
  }
  if (serve->parsed()) {
    serve_command(serve_flags);
    return ExitCode::passed;
  }
  if (check->parsed()) return check_command(check_flags);
  if (run->parsed()) return run_command(run_flags);
  return explore->parsed() ? explore_command(explore_flags, shrink_flags)
                           : shrink_command(failing_file, shrink_flags);
}

}  // namespace

int command_line(int argc, char** argv) {
  try {
    const ExitCode code = parse_and_run(argc, argv);
    exit_if_interrupted();
    return static_cast<int>(code);
  } catch (const ConfigError& error) {
    fmt::print(stderr, "{}\n", error.what());
    return static_cast<int>(ExitCode::bad_input);
  } catch (const std::exception& error) {
    fmt::print(stderr, "tarry-sim could not go on: {}\n", error.what());
    return static_cast<int>(ExitCode::harness_error);
  }
}

}  // namespace tarry::sim
