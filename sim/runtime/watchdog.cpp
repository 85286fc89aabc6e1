#include "sim/runtime/watchdog.hpp"

#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <initializer_list>
#include <string_view>
#include <utility>

#include "sim/runtime/fiber_scheduler.hpp"

namespace tarry::sim {
namespace {

int report_descriptor = -1;
int report_exit_code = 0;
constexpr int looks_before_giving_up = 5;
std::uint64_t progress_at_last_look = 0;
int looks_without_progress = 0;

[[noreturn]] void report(std::string_view what, std::string_view detail) {
  const auto say = [](std::initializer_list<std::string_view> parts) {
    for (const std::string_view part : parts) syscall(SYS_write, report_descriptor, part.data(), part.size());
  };
  if (const Fiber* fiber = FiberScheduler::running()) {
    say({"the thread \"", fiber->name, "\" of ", fiber->process->host->name});
  } else {
    say({"the simulator"});
  }
  say({what, detail});
  _exit(report_exit_code);
}

void on_crash(int signal) { report(" crashed: ", sigdescr_np(signal)); }

void on_tick(int /*signal*/) {
  if (FiberScheduler::running() == nullptr) return;
  const bool stuck =
      std::exchange(progress_at_last_look, FiberScheduler::progress()) == FiberScheduler::progress();
  looks_without_progress = stuck ? looks_without_progress + 1 : 0;
  if (looks_without_progress == looks_before_giving_up) {
    report(" has stopped virtual time: ", "it spins, or is blocked in a call that is not simulated");
  }
}

void handle(int signal, void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_ONSTACK | SA_RESTART;
  sigaction(signal, &action, nullptr);
}

}  // namespace

void install_watchdog(int descriptor, int exit_code, std::chrono::milliseconds patience) {
  report_descriptor = descriptor;
  report_exit_code = exit_code;

  static std::array<char, std::size_t{1} << 16> spare_stack;  // The crash may be a stack overflow.
  const stack_t stack{.ss_sp = spare_stack.data(), .ss_flags = 0, .ss_size = spare_stack.size()};
  sigaltstack(&stack, nullptr);
  for (const int signal : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV}) handle(signal, on_crash);

  handle(SIGALRM, on_tick);
  const std::int64_t us = Duration{patience}.count() / looks_before_giving_up;
  const timeval period{.tv_sec = us / 1'000'000, .tv_usec = us % 1'000'000};
  const itimerval timer{.it_interval = period, .it_value = period};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

}  // namespace tarry::sim
