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
constexpr int ticks_per_stall_limit = 5;
std::uint64_t progress_at_last_tick = 0;
int ticks_without_progress = 0;

/// Runs in a signal handler, so it must not allocate.
[[noreturn]] void report(std::string_view what, std::string_view detail) {
  const auto write_all = [](std::initializer_list<std::string_view> parts) {
    for (const std::string_view part : parts) syscall(SYS_write, report_descriptor, part.data(), part.size());
  };
  if (const Fiber* fiber = FiberScheduler::running()) {
    write_all({"the thread \"", fiber->name, "\" of ", fiber->process->host->name});
  } else {
    write_all({"the simulator"});
  }
  write_all({what, detail});
  _exit(report_exit_code);
}

void on_crash(int signal) { report(" crashed: ", sigdescr_np(signal)); }

void on_tick(int /*signal*/) {
  if (FiberScheduler::running() == nullptr) return;
  const bool stuck =
      std::exchange(progress_at_last_tick, FiberScheduler::progress()) == FiberScheduler::progress();
  ticks_without_progress = stuck ? ticks_without_progress + 1 : 0;
  if (ticks_without_progress == ticks_per_stall_limit) {
    report(" has stopped virtual time: ", "it spins, or is blocked in a call that is not simulated");
  }
}

void set_handler(int signal, void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_ONSTACK | SA_RESTART;
  sigaction(signal, &action, nullptr);
}

}  // namespace

void install_watchdog(int descriptor, int exit_code, std::chrono::milliseconds stall_limit) {
  report_descriptor = descriptor;
  report_exit_code = exit_code;

  // The handlers need a stack of their own, because the crash may be a stack overflow.
  static std::array<char, std::size_t{1} << 16> signal_stack;
  const stack_t stack{.ss_sp = signal_stack.data(), .ss_flags = 0, .ss_size = signal_stack.size()};
  sigaltstack(&stack, nullptr);
  for (const int signal : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV}) set_handler(signal, on_crash);

  set_handler(SIGALRM, on_tick);
  const std::int64_t us = Duration{stall_limit}.count() / ticks_per_stall_limit;
  const timeval period{.tv_sec = us / 1'000'000, .tv_usec = us % 1'000'000};
  const itimerval timer{.it_interval = period, .it_value = period};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

}  // namespace tarry::sim
