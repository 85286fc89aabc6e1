#include "sim/subjects/program_driver.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <spdlog/spdlog.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdlib>
#include <cstring>
#include <utility>

namespace tarry::sim {
namespace {

constexpr std::size_t lines_kept = 20;
constexpr std::size_t kept_line_length = 300;
/// How a shell or the JVM reports SIGTERM.
constexpr int terminated_exit_code = 128 + SIGTERM;

bool is_terminated(int status) {
  return WIFSIGNALED(status) ? WTERMSIG(status) == SIGTERM : WEXITSTATUS(status) == terminated_exit_code;
}

std::string describe_end(int status) {
  return WIFSIGNALED(status)
             ? fmt::format("was ended by signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)))
             : fmt::format("exited with code {}", WEXITSTATUS(status));
}

std::string inherited(const char* name, const char* otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : otherwise;
}

}  // namespace

ProgramDriver::ProgramDriver(Command command, Properties variables, Surroundings surroundings,
                             std::filesystem::path folder)
    : SimulatedDriver{std::move(folder)},
      command_{std::move(command)},
      variables_{std::move(variables)},
      surroundings_{std::move(surroundings)},
      tracer_{surroundings_.ports} {}

void ProgramDriver::start(int instance, ExitCallback on_exit) {
  Process& process = add_process(instance);
  traced::ProgramOptions options = options_for(instance);
  last_lines_[instance].clear();
  options.on_output = [&lines = last_lines_[instance]](std::string_view line) {
    spdlog::info("{}", line);
    lines.emplace_back(line.substr(0, kept_line_length));
    if (lines.size() > lines_kept) lines.pop_front();
  };
  options.on_exit = [this, instance, notify = std::move(on_exit)](int status) {
    SimulatedDriver::kill(instance);
    notify({.is_clean = status == 0 || is_terminated(status),
            .failure_text = fmt::format("{}. {}", describe_end(status), last_output(instance)),
            .is_by_signal = is_terminated(status)});
  };
  programs_[instance] = &tracer_.start(process, std::move(options));
}

void ProgramDriver::stop(int instance) { programs_.at(instance)->signal(SIGTERM); }

void ProgramDriver::kill(int instance) {
  programs_.at(instance)->kill();
  SimulatedDriver::kill(instance);
}

std::string ProgramDriver::last_output(int instance) const {
  const std::deque<std::string>& lines = last_lines_.at(instance);
  return lines.empty() ? "It printed nothing."
                       : fmt::format("Its last lines:\n  {}", fmt::join(lines, "\n  "));
}

traced::ProgramOptions ProgramDriver::options_for(int instance) const {
  const std::string root{traced::private_root};
  Properties environment{{"TARRY_BROKERS", surroundings_.bootstrap_servers},
                         {"TARRY_INSTANCE", std::to_string(instance)},
                         {"TARRY_DATA", root + "/data"},
                         {"TARRY_TARGET", surroundings_.target}};
  Properties references;
  for (const auto& [name, value] : environment) references["${" + name + '}'] = value;
  environment.insert({{"PATH", inherited("PATH", "/usr/bin:/bin")},
                      {"HOME", inherited("HOME", "/")},
                      {"TMPDIR", root + "/tmp"}});
  for (const auto& [name, value] : variables_) environment[name] = absl::StrReplaceAll(value, references);
  std::vector<std::string> arguments = command_.arguments;
  for (std::string& argument : arguments) absl::StrReplaceAll(references, &argument);
  return {.arguments = std::move(arguments),
          .environment = {environment.begin(), environment.end()},
          .working_folder = command_.folder,
          .private_folder = host(instance).folder,
          .on_output = {},
          .on_exit = {}};
}

}  // namespace tarry::sim
