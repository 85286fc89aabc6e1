#include "sim/runtime/traced/launch.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <sstream>

#include "sim/base/checked_call.hpp"
#include "sim/base/scenario_refused.hpp"

namespace tarry::sim::traced {
namespace {

namespace fs = std::filesystem;
using Kind = Tracee::Stop::Kind;

constexpr long ptrace_options = PTRACE_O_TRACESECCOMP | PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACECLONE |
                                PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACEEXEC |
                                PTRACE_O_TRACEEXIT | PTRACE_O_EXITKILL;

fs::path find_program(const ProgramOptions& options) {
  const std::string& name = options.arguments.front();
  if (!fs::is_directory(options.working_folder))
    throw ScenarioRefused{fmt::format("there is no folder {:?}", options.working_folder.string())};
  if (name.find('/') != std::string::npos) return name;
  std::istringstream folders{options.environment.at("PATH")};
  for (std::string folder; std::getline(folders, folder, ':');) {
    const fs::path file = options.working_folder / folder / name;
    if (access(file.c_str(), X_OK) == 0 && fs::is_regular_file(file)) return file;
  }
  throw ScenarioRefused{
      fmt::format("there is no program {:?} in PATH{}", name,
                  name.find(' ') == std::string::npos ? "" : "; give each argument as a string of its own")};
}

std::vector<sock_filter> make_filter(std::span<const long> untraced) {
  std::vector<sock_filter> filter{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, arch)),
                                  BPF_JUMP(BPF_JMP | BPF_JEQ, AUDIT_ARCH_X86_64, 1, 0),
                                  BPF_STMT(BPF_RET, SECCOMP_RET_KILL_PROCESS),
                                  BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr))};
  for (const long call : untraced) {
    filter.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ, static_cast<std::uint32_t>(call), 0, 1));
    filter.push_back(BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW));
  }
  filter.push_back(BPF_STMT(BPF_RET, SECCOMP_RET_TRACE));
  return filter;
}

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

/// Nothing of the simulator's surroundings may reach the program: no terminal, descriptor or signal setting.
/// The child still counts as a fiber, so it must avoid the libc functions that the runtime replaces.
void detach_from_surroundings() {
  setsid();
  std::array<int, 2> output{};
  syscall(SYS_pipe, output.data());
  dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
  dup2(output[1], STDOUT_FILENO);
  dup2(output[1], STDERR_FILENO);
  closefrom(STDERR_FILENO + 1);
  for (int signal = 1; signal < NSIG; ++signal) std::signal(signal, SIG_DFL);
  const sigset_t none{};
  sigprocmask(SIG_SETMASK, &none, nullptr);
  const rlimit no_core_dumps{};
  setrlimit(RLIMIT_CORE, &no_core_dumps);
}

[[noreturn]] void become_program(const fs::path& program, const ProgramOptions& options,
                                 std::span<const long> untraced, pid_t parent) {
  std::vector<std::string> arguments = options.arguments;
  std::vector<std::string> variables;
  variables.reserve(options.environment.size());
  for (const auto& [name, value] : options.environment)
    variables.push_back(fmt::format("{}={}", name, value));
  const std::vector<char*> argv = pointers_to(arguments);
  const std::vector<char*> envp = pointers_to(variables);
  std::vector<sock_filter> filter = make_filter(untraced);
  const sock_fprog filter_program{static_cast<unsigned short>(filter.size()), filter.data()};

  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(EXIT_FAILURE);  // It died too soon to send that signal.
  detach_from_surroundings();
  personality(ADDR_NO_RANDOMIZE);
  if (chdir(options.working_folder.c_str()) == 0 && ptrace(PTRACE_TRACEME, 0, 0, 0) == 0 &&
      kill(getpid(), SIGSTOP) == 0 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
      prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter_program) == 0)
    execve(program.c_str(), argv.data(), envp.data());
  _exit(EXIT_FAILURE);
}

}  // namespace

Tracee launch(const ProgramOptions& options, std::span<const long> untraced) {
  const fs::path program = find_program(options);
  const pid_t parent = getpid();
  const pid_t child = checked_call(fork(), "start a process");
  if (child == 0) become_program(program, options, untraced, parent);

  Tracee tracee{child};
  if (ptrace(PTRACE_SETOPTIONS, child, 0, ptrace_options) != 0 ||
      tracee.run_to_next_stop().kind != Kind::call) {
    throw HarnessError{
        "tracing is refused here, and tarry-sim needs ptrace and seccomp to run a program in virtual time. "
        "Give the container the capability SYS_PTRACE, and do not run tarry-sim under a debugger or an "
        "emulator. Or test in real time, which needs neither: `tarry-sim serve` for any program, or `run "
        "--live` for Tarry's engine."};
  }
  if (tracee.continue_call().kind != Kind::new_image) {
    const auto error = static_cast<int>(-tracee.result());
    kill(child, SIGKILL);
    tracee.reap();
    throw ScenarioRefused{fmt::format("cannot run {:?} in {:?}: {}", program.string(),
                                      options.working_folder.string(), std::strerror(error))};
  }
  return tracee;
}

bool can_fix_addresses() {
  const int before = personality(ADDR_NO_RANDOMIZE);
  return before >= 0 && personality(static_cast<unsigned long>(before)) >= 0;
}

}  // namespace tarry::sim::traced
