#include "sim/base/child_process.hpp"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "sim/base/harness_error.hpp"

namespace tarry::sim {
namespace {

pid_t spawn(std::vector<std::string> arguments, int output, const std::string& folder) {
  std::vector<char*> pointers(arguments.size() + 1);
  std::ranges::transform(arguments, pointers.begin(), [](std::string& argument) { return argument.data(); });
  const pid_t pid = fork();
  if (pid < 0) throw HarnessError{"cannot start " + arguments.front()};
  if (pid > 0) return pid;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  if (chdir(folder.c_str()) == 0) execvp(pointers.front(), pointers.data());
  _exit(127);
}

}  // namespace

ChildProcess::ChildProcess(const std::vector<std::string>& arguments, int output, const std::string& folder)
    : pid_{spawn(arguments, output, folder)} {}

ChildProcess::~ChildProcess() {
  if (outcome_) return;
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

void ChildProcess::signal(int number) const {
  if (!outcome_) kill(pid_, number);
}

std::optional<int> ChildProcess::outcome() {
  rusage usage{};
  if (int status = 0; !outcome_ && wait4(pid_, &status, WNOHANG, &usage) == pid_) {
    peak_bytes_ = static_cast<std::size_t>(usage.ru_maxrss) << 10U;
    for (const timeval& time : {usage.ru_utime, usage.ru_stime})
      cpu_s_ += static_cast<double>(time.tv_sec) + (static_cast<double>(time.tv_usec) / 1e6);
    outcome_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return outcome_;
}

}  // namespace tarry::sim
