#include "sim/cli/run_command.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "sim/cli/html_index.hpp"
#include "sim/cli/junit.hpp"
#include "sim/cli/progress_bar.hpp"
#include "sim/cli/result_table.hpp"
#include "sim/cli/terminal.hpp"
#include "sim/run/files.hpp"
#include "sim/run/runner.hpp"

namespace tarry::sim {
namespace {

namespace fs = std::filesystem;

/// Replaces each folder among `paths` with the scenario files in it and its subfolders, in sorted order.
std::vector<fs::path> scenario_files(const std::vector<std::string>& paths) {
  std::vector<fs::path> files;
  for (const std::string& path : paths) {
    if (!fs::is_directory(path)) {
      files.emplace_back(path);
      continue;
    }
    std::vector<fs::path> found;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator{path}) {
      // Editors and file managers leave hidden files that are not scenarios, such as "._crash.toml".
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

void prepare_output_folder(const std::string& folder, const std::vector<fs::path>& files) {
  for (auto file = files.begin(); file != files.end(); ++file) {
    const auto same_name = std::ranges::find(files.begin(), file, file->stem(), &fs::path::stem);
    if (same_name == file) continue;
    throw ConfigError{fmt::format("{}: it has the name of {}, so their results would share a folder",
                                  file->string(), same_name->string())};
  }
  make_output_folder(folder);
}

std::vector<Scenario> load_scenarios(const std::vector<fs::path>& files, const RunFlags& flags) {
  std::vector<Scenario> scenarios;
  for (const fs::path& file : files) {
    const Backend backend = flags.live.brokers.empty() ? Backend::simulated : Backend::live;
    Scenario& scenario = scenarios.emplace_back(load_with_flags(file, flags, backend));
    if (flags.verbose) scenario.config.kafka.try_emplace("debug", "cgrp,consumer,eos,msg,topic");
    try {
      if (backend == Backend::live) check_can_run_live(scenario, flags.live);
    } catch (const ConfigError& error) {
      throw ConfigError{fmt::format("{}:1: {}", file.string(), error.what())};
    }
  }
  return scenarios;
}

void submit_seeds(Runner& runner, const RunFlags& flags, const Scenario& scenario, const fs::path& file,
                  const Runner::ResultCallback& receive) {
  for (std::uint64_t n = 0; n < flags.seeds; ++n) {
    const std::uint64_t seed = static_cast<std::uint64_t>(scenario.seed) + n;
    RunRequest request{.scenario = &scenario,
                       .name = file.stem().string(),
                       .seed = Seed{seed},
                       .plots = !flags.no_plots,
                       .verbose = flags.verbose};
    if (!flags.out.empty()) request.out = fs::path{flags.out} / fmt::format("{}-{}", request.name, seed);
    if (!flags.live.brokers.empty()) {
      receive(run_live(request, flags.live));
    } else if (flags.twice) {
      runner.run_twice(request, request.out.empty() ? "" : request.out / "run", receive);
    } else {
      runner.run_once(request, receive);
    }
  }
}

}  // namespace

ExitCode run_command(const RunFlags& flags) {
  const std::vector<fs::path> files = scenario_files(flags.paths);
  const std::uint64_t runs = files.size() * flags.seeds;
  if (flags.verbose && runs > 1) throw ConfigError{"--verbose traces one run: name one file and one seed"};
  const std::vector<Scenario> scenarios = load_scenarios(files, flags);
  if (!flags.out.empty()) prepare_output_folder(flags.out, files);
  make_output_folder(fs::path{flags.junit}.parent_path());

  ExitCode worst = ExitCode::passed;
  const bool writes_index = runs > 1 && !flags.out.empty() && !flags.no_plots;
  std::vector<Result> results;
  std::uint64_t ended = 0;
  ProgressBar progress;
  std::size_t longest_name = 0;
  for (const fs::path& file : files) longest_name = std::max(longest_name, file.stem().string().size());
  ResultTable table{longest_name};
  const std::function<void()> show_progress = [&] {
    progress.show(static_cast<double>(ended) / static_cast<double>(runs),
                  fmt::format("{} of {} runs in {:.0f} s", ended, runs, progress.elapsed().count()));
  };
  Runner runner{flags.jobs, is_terminal(STDERR_FILENO) && !flags.verbose ? show_progress : nullptr};
  for (std::size_t i = 0; i < files.size(); ++i) {
    const auto receive = [&, i](const Result& result) {
      worst = std::max(worst, result.exit_code());
      if (result.bad_input) throw ConfigError{fmt::format("{}:1: {}", files[i].string(), result.error)};
      if (writes_index || !flags.junit.empty()) results.push_back(result);
      progress.clear();
      if (flags.json) {
        fmt::print("{}\n", to_json(result));
      } else {
        table.print(result);
      }
      std::fflush(stdout);
      ++ended;
    };
    submit_seeds(runner, flags, scenarios[i], files[i], receive);
  }
  runner.finish();
  if (!flags.json) table.print_totals();
  if (!flags.junit.empty()) write_file(flags.junit, to_junit(results));
  if (writes_index) {
    const fs::path index = fs::path{flags.out} / "index.html";
    write_file(index, to_html_index(std::move(results)));
    if (!flags.json) fmt::print("every run is listed in {}\n", index.string());
  }
  return worst;
}

}  // namespace tarry::sim
