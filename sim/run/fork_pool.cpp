#include "sim/run/fork_pool.hpp"

#include <fmt/core.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <thread>

#include "sim/base/checked_call.hpp"
#include "sim/run/interruption.hpp"
#include "sim/runtime/watchdog.hpp"

namespace tarry::sim {
namespace {

constexpr int failure_exit_code = 3;
constexpr std::chrono::seconds watchdog_timeout{20};
// The outcomes of later jobs wait in memory until a slow job has ended.
constexpr std::size_t max_buffered_outcomes = 64;

[[noreturn]] void run_child(const ForkPool::Job& job, const MemoryFile& output, pid_t parent) noexcept {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(failure_exit_code);
  stop_catching_interruptions();
  std::signal(SIGPIPE, SIG_IGN);  // If gnuplot dies, the run must still report its verdict.
  install_watchdog(output.descriptor(), failure_exit_code, watchdog_timeout);
  try {
    output.append(job());
    _exit(0);
  } catch (const std::exception& error) {
    output.append(error.what());
    _exit(failure_exit_code);
  }
}

}  // namespace

ForkPool::~ForkPool() {
  for (const Child& child : children_) {
    if (child.outcome) continue;
    kill(child.pid, SIGKILL);
    waitpid(child.pid, nullptr, 0);
  }
}

void ForkPool::submit(const Job& job, OutcomeCallback on_outcome) {
  while (running_ >= max_running_ || children_.size() >= max_running_ + max_buffered_outcomes) reap_one();
  auto output = std::make_unique<const MemoryFile>();
  const pid_t parent = getpid();
  std::fflush(nullptr);
  const pid_t pid = checked_call(fork(), "start a run");
  if (pid == 0) run_child(job, *output, parent);
  children_.push_back({pid, std::move(output), std::move(on_outcome)});
  ++running_;
}

void ForkPool::drain() {
  while (running_ > 0) reap_one();
}

void ForkPool::await_any_exit() const {
  for (siginfo_t ended{};; std::this_thread::sleep_for(std::chrono::milliseconds{2})) {
    checked_call(waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT), "wait for a run");
    if (ended.si_pid != 0 || is_interrupted()) return;
    while_waiting_();
  }
}

void ForkPool::reap_one() {
  if (while_waiting_) await_any_exit();
  int status = 0;
  const pid_t ended = is_interrupted() ? -1 : wait(&status);
  const auto child = std::ranges::find(children_, ended, &Child::pid);
  // Ctrl-C ends the children too, and that is no outcome.
  if (is_interrupted()) {
    if (child != children_.end()) children_.erase(child);
    throw Interrupted{};
  }
  checked_call(ended, "wait for a run");
  if (child == children_.end()) return;
  --running_;
  std::string text = std::exchange(child->output, nullptr)->text();
  if (WIFSIGNALED(status)) {
    text = fmt::format("the run was ended by a signal: {}", strsignal(WTERMSIG(status)));
  }
  // Exit code 0 alone proves nothing, because the code under test may call exit itself.
  const bool finished = status == 0 && !text.empty();
  if (text.empty()) text = fmt::format("the run exited with code {} and no result", WEXITSTATUS(status));
  child->outcome = {finished, std::move(text)};

  while (!children_.empty()) {
    std::optional<Outcome>& outcome = children_.front().outcome;
    if (!outcome) break;
    children_.front().on_outcome(std::move(*outcome));
    children_.pop_front();
  }
}

std::size_t available_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? static_cast<std::size_t>(CPU_COUNT(&cores)) : 1;
}

}  // namespace tarry::sim
