#include "sim/cli/run_plan.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/run/files.hpp"
#include "sim/run/known_names.hpp"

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
    const std::vector<fs::path> found = scenario_files_in(path);
    if (found.empty()) throw ConfigError{fmt::format("{}: there is no .toml file in this folder", path)};
    files.insert(files.end(), found.begin(), found.end());
  }
  return files;
}

void refuse_same_names(const std::vector<fs::path>& files) {
  for (auto file = files.begin(); file != files.end(); ++file) {
    const auto same_name = std::ranges::find(files.begin(), file, file->stem(), &fs::path::stem);
    if (same_name == file) continue;
    throw ConfigError{fmt::format("{}: it has the name of {}, so their results would share a folder",
                                  file->string(), same_name->string())};
  }
}

/// The flag would win, and every value of the key would give the same run.
void refuse_overridden_settings(const RunFlags& flags, const Settings& settings) {
  for (const auto& [path, value] : settings) {
    const bool names_subject = path == "subject" || path == "command";
    if ((path == "seed" && flags.seed) || (path == "expect.checks" && !flags.checks.empty()) ||
        (names_subject && (!flags.subject.empty() || !flags.command.empty())))
      throw ConfigError{fmt::format("--set: another argument also sets {}; give one", path)};
  }
}

Scenario load_for_run(const fs::path& file, const RunFlags& flags, ParseOptions options,
                      const Settings& settings) {
  options.settings = settings;
  Scenario scenario = with_flags(load_scenario(file, known_names(), options), flags);
  if (flags.verbose) scenario.config.kafka.try_emplace("debug", "cgrp,consumer,eos,msg,topic");
  try {
    if (options.backend == Backend::live) check_can_run_live(scenario, flags.live);
  } catch (const ConfigError& error) {
    throw ConfigError{fmt::format("{}:1: {}", file.string(), error.what())};
  }
  return scenario;
}

PlannedFile plan_file(const fs::path& file, const RunFlags& flags, const ParseOptions& options,
                      const std::vector<Settings>& combinations) {
  PlannedFile planned{file};
  for (const Settings& settings : combinations) {
    try {
      planned.scenarios.push_back(load_for_run(file, flags, options, settings));
    } catch (const ConfigError& error) {
      try {
        load_for_run(file, flags, options, {});
      } catch (const ConfigError& own_error) {
        return {.path = file, .error = own_error.what()};
      }
      throw ConfigError{fmt::format("{}\n  in {}, with {}", error.what(), file.string(), describe(settings))};
    }
  }
  return planned;
}

}  // namespace

std::vector<PlannedFile> plan_runs(const RunFlags& flags, const std::vector<Settings>& combinations) {
  refuse_overridden_settings(flags, combinations.front());
  const std::vector<fs::path> files = scenario_files(flags.paths);
  if (!flags.out.empty()) refuse_same_names(files);
  ParseOptions options = parse_options(flags);
  options.backend = flags.live.brokers.empty() ? Backend::simulated : Backend::live;
  std::vector<PlannedFile> plan;
  plan.reserve(files.size());
  for (const fs::path& file : files) plan.push_back(plan_file(file, flags, options, combinations));
  return plan;
}

}  // namespace tarry::sim
