#include "sim/run/invariant.hpp"

#include <fmt/core.h>

#include <thread>

#include "sim/base/child_process.hpp"
#include "sim/base/harness_error.hpp"
#include "sim/base/memory_file.hpp"
#include "sim/base/scenario_refused.hpp"
#include "sim/run/files.hpp"

namespace tarry::sim {
namespace {

using namespace std::chrono_literals;
namespace fs = std::filesystem;

constexpr std::chrono::seconds time_limit = 2min;
constexpr std::size_t max_output_bytes = 4000;
constexpr int cannot_start = 127;

fs::path run_folder(const RunRequest& request) {
  return fs::absolute(request.out.empty() ? request.scratch / "run" : request.out);
}

std::string last_output(const MemoryFile& output) {
  std::string text = output.text();
  text.erase(text.find_last_not_of(" \t\r\n") + 1);
  return text.size() > max_output_bytes ? "..." + text.substr(text.size() - max_output_bytes) : text;
}

}  // namespace

void save_final_state(const RunRequest& request, const TopicDumps& topics) {
  const Scenario& scenario = *request.scenario;
  if (request.scratch.empty() || (request.out.empty() && !scenario.expect.command)) return;
  const fs::path folder = run_folder(request);
  for (const char* earlier : {"data", "topics"}) fs::remove_all(folder / earlier);
  for (const fs::directory_entry& instance : fs::directory_iterator{request.scratch}) {
    if (instance.path() == folder || !fs::is_directory(instance.path() / "data")) continue;
    fs::create_directories(folder / "data");
    fs::copy(instance.path() / "data", folder / "data" / instance.path().filename(),
             fs::copy_options::recursive | fs::copy_options::copy_symlinks);
  }
  if (!scenario.expect.command) return;
  fs::create_directories(folder / "topics");
  for (const Topic& topic : scenario.topics) write_file(folder / "topics" / (topic.name + ".jsonl"), "");
  for (const auto& [name, lines] : topics) write_file(folder / "topics" / (name + ".jsonl"), lines);
}

std::optional<std::string> run_invariant(const Command& invariant, const RunRequest& request) {
  std::vector<std::string> arguments = invariant.arguments;
  arguments.push_back(run_folder(request));
  const MemoryFile output;
  ChildProcess child{arguments, output.descriptor(), invariant.folder};
  for (const auto deadline = std::chrono::steady_clock::now() + time_limit; !child.outcome();) {
    if (std::chrono::steady_clock::now() > deadline)
      throw HarnessError{fmt::format("`expect.command` had not ended after {} s", time_limit.count())};
    std::this_thread::sleep_for(2ms);
  }
  const int code = child.outcome().value_or(0);
  const std::string text = last_output(output);
  if (code == 0) return std::nullopt;
  if (code == 1) return text.empty() ? "`expect.command` exited with code 1, and printed nothing" : text;
  if (code == cannot_start && text.empty())
    throw ScenarioRefused{fmt::format("`expect.command`: cannot run {:?}", arguments.front())};
  throw HarnessError{fmt::format(
      "`expect.command` exited with code {}, where 0 is a pass and 1 a failure:\n{}", code, text)};
}

}  // namespace tarry::sim
