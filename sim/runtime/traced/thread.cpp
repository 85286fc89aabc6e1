#include "sim/runtime/traced/thread.hpp"

#include <fmt/core.h>

#include "sim/base/harness_error.hpp"
#include "sim/runtime/traced/calls/calls.hpp"

namespace tarry::sim::traced {
namespace {

using namespace std::chrono_literals;
using Kind = Tracee::Stop::Kind;

constexpr std::int64_t clock_reads_per_stop = 256;
/// Starting a large program takes fewer calls than this.
constexpr std::uint64_t max_calls_of_real_work = 200'000;
constexpr Duration longest_imposed_sleep = 20ms;
constexpr Duration max_spin_time = 1min;

/// Unwinds the fiber of a thread that has ended while the fiber was blocked.
struct Ended {};

FiberScheduler& scheduler() { return Simulation::current().scheduler(); }

}  // namespace

Thread::Thread(ThreadGroup& process, const Tracee& tracee, int id)
    : process_{&process},
      tracee_{tracee},
      id_{id},
      fiber_{&scheduler().spawn(process.program().process(), std::to_string(id), [this] { run(); })},
      free_clock_reads_{clock_reads_per_stop} {
  fiber_->explain_stall = [this] { return explain_stall(); };
}

void Thread::run() {
  try {
    while (!has_ended_) run_to_next_stop();
  } catch (const Ended&) {  // NOLINT(bugprone-empty-catch): the fiber finishes.
  }
}

void Thread::run_to_next_stop() {
  SharedMemory& memory = tracer_of(*this).memory;
  memory.set_clocks(read_clock(*this, CLOCK_MONOTONIC), read_clock(*this, CLOCK_REALTIME), free_clock_reads_);
  interrupted_by = 0;
  const Tracee::Stop stop = tracee_.run_to_next_stop();
  free_clock_reads_ = memory.free_reads();
  if (stop.kind == Kind::call) handle_call();
  if (stop.kind == Kind::signal) handle_signal(stop.value);
  if (stop.kind == Kind::exit) process_->end(stop.value);
}

void Thread::handle_call() {
  const Handler handler = call_table().find(tracee_.call_number());
  if (handler == nullptr) refuse(fmt::format("makes the system call {}", tracee_.call_number()));
  Reply reply;
  try {
    reply = handler(*this);
  } catch (const BadAddress&) {
    reply = -EFAULT;
  }
  if (has_ended_) return;
  if (reply) tracee_.answer(*reply);
  if (reply == -EAGAIN || reply == -ECONNREFUSED) yield();
  if (++calls_since_wait_ > max_calls_of_real_work && reply) sleep_for_fraction(256, 1us);
}

void Thread::handle_signal(int signal) {
  if (signal == SIGSEGV && emulate_instruction(tracee_, read_clock(*this, CLOCK_MONOTONIC))) {
    if (--free_clock_reads_ < 0) note_clock_reads();
    return;
  }
  // glibc ignores its own signals unless they come from the same process.
  if (signal > SIGSYS) tracee_.set_signal_sender(process_->id());
  tracee_.pass_on(signal);
}

void Thread::block(Instant deadline) {
  if (!has_ended_) scheduler().block(deadline);
  if (has_ended_) throw Ended{};
}

Thread::WaitEnd Thread::wait(const std::function<bool()>& is_ready, Instant deadline) {
  for (bool has_waited = false;; has_waited = true) {
    if (is_ready()) return WaitEnd::ready;
    if (interrupted_by != 0) return WaitEnd::interrupted;
    if (now() >= deadline && has_waited) return WaitEnd::timed_out;
    if (now() >= deadline) {
      yield();
      continue;
    }
    time_slept_ = {};
    calls_since_wait_ = 0;
    free_clock_reads_ = clock_reads_per_stop;
    fiber_->polling = true;
    block(deadline);
    fiber_->polling = false;
  }
}

void Thread::wait_uninterruptibly(const std::function<bool()>& is_ready) {
  while (!is_ready()) block(never);
}

void Thread::wake() { scheduler().wake(*fiber_); }

void Thread::sleep_for_fraction(int divisor, Duration shortest) {
  const Duration length = std::clamp<Duration>(time_slept_ / divisor, shortest, longest_imposed_sleep);
  time_slept_ += length;
  block(now() + length);
}

void Thread::yield() {
  calls_since_wait_ = 0;
  fiber_->polling = true;
  sleep_for_fraction(2, 1us);
  fiber_->polling = false;
}

void Thread::note_clock_reads() {
  constexpr std::uint64_t calls_of_a_spin = 2000;
  free_clock_reads_ = clock_reads_per_stop;
  if (time_slept_ > max_spin_time && calls_since_wait_ > calls_of_a_spin) {
    throw HarnessError{
        fmt::format("{} spins: it reads the clock and never waits. Make the loop sleep.", describe(*fiber_))};
  }
  // Old versions of librdkafka spin through the last millisecond before each of their timers.
  sleep_for_fraction(256, 50us);
}

void Thread::end() {
  has_ended_ = true;
  wake();
}

void Thread::refuse(const std::string& what) const {
  throw HarnessError{fmt::format(
      "the program of {} {}, which the simulator does not support, at {}. Turn off the feature that needs "
      "it, or test the program in real time with `tarry-sim serve`.",
      fiber_->process->host->name, what, tracee_.place())};
}

std::string Thread::explain_stall() {
  tracee_.interrupt();
  if (tracee_.call_number() >= 0) {
    return fmt::format(
        "{} is blocked outside the simulation, in the system call {} at {}. Test such a program "
        "in real time with `tarry-sim serve`.",
        describe(*fiber_), tracee_.call_number(), tracee_.place());
  }
  return fmt::format(
      "{} spins at {}. Only one thread runs at a time, so a loop that waits for another must sleep or yield. "
      "If that cannot be changed, test the program in real time with `tarry-sim serve`.",
      describe(*fiber_), tracee_.place());
}

}  // namespace tarry::sim::traced
