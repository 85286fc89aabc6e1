#include "sim/cli/run_command.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "sim/cli/index.hpp"
#include "sim/cli/junit.hpp"
#include "sim/cli/progress.hpp"
#include "sim/cli/terminal.hpp"
#include "sim/run/files.hpp"
#include "sim/run/known_names.hpp"
#include "sim/run/runner.hpp"
#include "sim/scenario/parse.hpp"

namespace tarry::sim {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> scenario_files(const std::vector<std::string>& paths) {
  std::vector<fs::path> files;
  for (const std::string& path : paths) {
    if (!fs::is_directory(path)) {
      files.emplace_back(path);
      continue;
    }
    std::vector<fs::path> found;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator{path}) {
      // Editors and file managers leave hidden companions, such as "._crash.toml".
      const bool hidden = entry.path().filename().string().starts_with('.');
      if (entry.is_regular_file() && entry.path().extension() == ".toml" && !hidden) {
        found.push_back(entry.path());
      }
    }
    if (found.empty()) throw ConfigError{fmt::format("{}: there is no .toml file in this folder", path)};
    std::ranges::sort(found);
    files.insert(files.end(), found.begin(), found.end());
  }
  return files;
}

void prepare_output(const std::string& folder, const std::vector<fs::path>& files) {
  for (auto file = files.begin(); file != files.end(); ++file) {
    const auto twin = std::ranges::find(files.begin(), file, file->stem(), &fs::path::stem);
    if (twin == file) continue;
    throw ConfigError{fmt::format("{}: it has the name of {}, so their results would share a folder",
                                  file->string(), twin->string())};
  }
  make_output_folder(folder);
}

std::vector<Scenario> load_all(const std::vector<fs::path>& files, const RunOptions& options) {
  std::vector<Scenario> scenarios;
  for (const fs::path& file : files) {
    const Backend backend = options.live.brokers.empty() ? Backend::simulated : Backend::live;
    Scenario& scenario = scenarios.emplace_back(load_scenario(file, known_names(), backend));
    if (!options.subject.empty()) scenario.subject = options.subject;
    if (options.seed) scenario.seed = Seed{*options.seed};
    if (options.verbose) scenario.config.kafka.try_emplace("debug", "cgrp,consumer,eos,msg,topic");
    try {
      if (backend == Backend::live) check_can_run_live(scenario, options.live);
    } catch (const ConfigError& error) {
      throw ConfigError{fmt::format("{}:1: {}", file.string(), error.what())};
    }
  }
  return scenarios;
}

void submit_seeds(Runner& runner, const RunOptions& options, const Scenario& scenario, const fs::path& file,
                  const Runner::Receiver& receive) {
  for (std::uint64_t n = 0; n < options.seeds; ++n) {
    const std::uint64_t seed = static_cast<std::uint64_t>(scenario.seed) + n;
    RunRequest request{.scenario = &scenario,
                       .name = file.stem().string(),
                       .seed = Seed{seed},
                       .plots = !options.no_plots,
                       .verbose = options.verbose};
    if (!options.out.empty()) request.out = fs::path{options.out} / fmt::format("{}-{}", request.name, seed);
    if (!options.live.brokers.empty()) {
      receive(run_live(request, options.live));
    } else if (options.twice) {
      runner.run_twice(request, request.out.empty() ? "" : request.out / "run", receive);
    } else {
      runner.run_once(request, receive);
    }
  }
}

}  // namespace

ExitCode run_command(const RunOptions& options) {
  const std::vector<fs::path> files = scenario_files(options.paths);
  const std::uint64_t runs = files.size() * options.seeds;
  if (options.verbose && runs > 1) throw ConfigError{"--verbose traces one run: name one file and one seed"};
  const std::vector<Scenario> scenarios = load_all(files, options);
  if (!options.out.empty()) prepare_output(options.out, files);
  make_output_folder(fs::path{options.junit}.parent_path());

  ExitCode worst = ExitCode::passed;
  const bool indexed = runs > 1 && !options.out.empty() && !options.no_plots;
  std::vector<Result> kept;
  std::uint64_t ended = 0;
  Progress progress;
  ResultTable table{files};
  const std::function<void()> show_progress = [&] {
    progress.show(static_cast<double>(ended) / static_cast<double>(runs),
                  fmt::format("{} of {} runs in {:.0f} s", ended, runs, progress.elapsed().count()));
  };
  Runner runner{options.jobs, is_terminal(STDERR_FILENO) && !options.verbose ? show_progress : nullptr};
  for (std::size_t i = 0; i < files.size(); ++i) {
    const auto receive = [&, i](const Result& result) {
      worst = std::max(worst, result.exit_code());
      if (result.bad_input) throw ConfigError{fmt::format("{}:1: {}", files[i].string(), result.error)};
      if (indexed || !options.junit.empty()) kept.push_back(result);
      progress.wipe();
      if (options.json) {
        fmt::print("{}\n", to_json(result));
      } else {
        table.print(result, scenarios[i]);
      }
      std::fflush(stdout);
      ++ended;
    };
    submit_seeds(runner, options, scenarios[i], files[i], receive);
  }
  runner.finish();
  if (!options.json) table.print_totals();
  if (!options.junit.empty()) write_file(options.junit, to_junit(kept));
  if (indexed) {
    const fs::path index = fs::path{options.out} / "index.html";
    write_file(index, to_index(std::move(kept)));
    if (!options.json) fmt::print("every run is listed in {}\n", index.string());
  }
  return worst;
}

}  // namespace tarry::sim
