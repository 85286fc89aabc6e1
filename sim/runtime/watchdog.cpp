#include "sim/runtime/watchdog.hpp"

#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <string_view>
#include <utility>

#include "sim/runtime/backtrace.hpp"
#include "sim/runtime/simulation.hpp"

namespace tarry::sim {
namespace {

constexpr int ticks_per_stall_limit = 5;
constexpr int ticks_to_wind_up = 3 * ticks_per_stall_limit;

/// How far the handling of a crash or a hang has got. Memory may be damaged, so each stage may fail in turn.
enum class Stage : std::uint8_t { watching, tracing, winding_up };

int report_descriptor = -1;
int report_exit_code = 0;
volatile Stage stage = Stage::watching;
FixedText message;
std::uint64_t progress_at_last_tick = 0;
int ticks_without_progress = 0;
int ticks_since_failure = 0;

[[noreturn]] void write_message_and_exit() {
  syscall(SYS_write, report_descriptor, message.view().data(), message.view().size());
  _exit(report_exit_code);
}

/// Leaves the signal handler for good, by abandoning the fiber that it interrupted.
[[noreturn]] void wind_up() {
  if (stage == Stage::winding_up || FiberScheduler::running() == nullptr) write_message_and_exit();
  stage = Stage::winding_up;
  Simulation::current().scheduler().fail(std::string{message.view()});
}

/// Nothing is allocated until the message is complete, so that it survives a damaged heap.
[[noreturn]] void report(std::string_view what, std::string_view detail, const void* handler_return) {
  stage = Stage::tracing;
  if (const Fiber* fiber = FiberScheduler::running()) {
    message << "the thread \"" << fiber->name << "\" of " << fiber->process->host->name;
  } else {
    message << "the simulator";
  }
  message << what << detail;
  append_backtrace(message, handler_return);
  wind_up();
}

void on_crash(int signal) {
  if (stage != Stage::watching) wind_up();
  report(" crashed: ", sigdescr_np(signal), __builtin_return_address(0));
}

void on_tick(int /*signal*/) {
  if (stage != Stage::watching) {
    // The abandoned fiber may hold a real lock, such as malloc's.
    if (++ticks_since_failure == ticks_to_wind_up) write_message_and_exit();
    return;
  }
  if (FiberScheduler::running() == nullptr) return;
  const bool stuck =
      std::exchange(progress_at_last_tick, FiberScheduler::progress()) == FiberScheduler::progress();
  ticks_without_progress = stuck ? ticks_without_progress + 1 : 0;
  if (ticks_without_progress == ticks_per_stall_limit) {
    if (const auto& explain = FiberScheduler::running()->explain_stall) {
      stage = Stage::tracing;
      message << explain();
      wind_up();
    }
    report(" has stopped virtual time: ", "it spins, or is blocked in a call that is not simulated",
           __builtin_return_address(0));
  }
}

void set_handler(int signal, void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART | SA_NODEFER;  // A handler that never returns must block no signal.
#ifndef __SANITIZE_ADDRESS__
  // On a signal stack, AddressSanitizer would ask the real libc about a simulated thread, and hang.
  action.sa_flags |= SA_ONSTACK;
#endif
  sigaction(signal, &action, nullptr);
}

}  // namespace

void install_watchdog(int descriptor, int exit_code, std::chrono::milliseconds stall_limit) {
  report_descriptor = descriptor;
  report_exit_code = exit_code;
  prepare_backtraces();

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
