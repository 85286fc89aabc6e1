#include "sim/run/saved_run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "props/checks/first_format.hpp"
#include "props/history/history_file.hpp"
#include "sim/run/judge.hpp"
#include "tarry/config.hpp"

namespace tarry::sim {
namespace {

namespace fs = std::filesystem;

props::SavedHistory read_history_file(const fs::path& file) {
  std::ifstream in{file};
  if (!in)
    throw ConfigError{fmt::format("{}: {}. Name a run's folder, as `run --out` makes it", file.string(),
                                  std::strerror(errno))};
  try {
    return props::read_history(in);
  } catch (const props::DamagedHistory& error) {
    throw ConfigError{fmt::format("{}:{}", file.string(), error.what())};
  }
}

/// A history of the first format does not say which run it is from, but its folder is named NAME-SEED.
props::HistoryHeader guess_header(const fs::path& file, const props::History& history) {
  props::HistoryHeader header{
      .scenario = fs::absolute(file).lexically_normal().parent_path().filename().string(),
      .spec = props::spec_for_first_format(history)};
  const std::size_t dash = header.scenario.find_last_not_of("0123456789");
  if (dash != std::string::npos && dash + 1 < header.scenario.size() && header.scenario[dash] == '-') {
    header.seed = std::strtoull(&header.scenario[dash + 1], nullptr, 10);
    header.scenario.resize(dash);
  }
  return header;
}

}  // namespace

Result check_saved_run(const fs::path& path, const std::vector<std::string>& checks) {
  const auto started = std::chrono::steady_clock::now();
  const fs::path file = fs::is_directory(path) ? path / "history.jsonl" : path;
  const props::SavedHistory saved = read_history_file(file);
  props::HistoryHeader header = saved.header ? *saved.header : guess_header(file, saved.events);
  props::Spec& spec = header.spec;
  Result result{.scenario = header.scenario,
                .seed = Seed{header.seed},
                .digest = header.digest,
                .librdkafka = header.librdkafka,
                .out = file.parent_path().string(),
                .live = header.live};
  if (!saved.header)
    result.warning =
        "this history has the first format, which lacks the facts for lateness and for the skipped checks";
  if (!checks.empty()) {
    const std::vector<std::string> impossible =
        saved.header ? std::vector<std::string>{} : spec.skipped_checks;
    spec.skipped_checks = checks_other_than(checks, spec.expected_violations);
    for (const std::string& check : impossible) {
      if (std::ranges::count(spec.skipped_checks, check) == 0) spec.skipped_checks.push_back(check);
    }
  }

  const auto is_skipped = [&](const std::string& check) {
    return std::ranges::count(spec.skipped_checks, check) > 0;
  };
  if (!checks.empty() && std::ranges::all_of(checks, is_skipped))
    throw ConfigError{fmt::format(
        "{}: this history has the first format, which lacks the facts for any of the chosen checks",
        file.string())};

  judge(props::HistoryIndex{saved.events, spec}, result);
  for (props::Violation& violation : result.violations) violation.records.clear();
  // Without the delays, lateness would be measured from the wrong time.
  if (!saved.header) {
    result.stats.forget_lateness();
    result.recovery_s = 0;
  }
  result.wall_s = std::chrono::duration<double>{std::chrono::steady_clock::now() - started}.count();
  return result;
}

}  // namespace tarry::sim
