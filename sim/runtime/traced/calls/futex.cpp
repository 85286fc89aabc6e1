// Futexes, on which the locks and condition variables of every language are built.

#include <linux/futex.h>

#include <ranges>

#include "sim/runtime/traced/calls/calls.hpp"

namespace tarry::sim::traced {
namespace {

std::uint64_t next_turn = 0;

Reply wait_on_futex(Thread& thread, std::uint32_t bits, Instant deadline) {
  Tracee& call = thread.tracee();
  if (call.get<int>(call.argument(0)) != call.int_argument(2)) return -EAGAIN;
  thread.futex_wait = {call.argument(0), bits, next_turn++};
  const Thread::WaitEnd end = thread.wait([&] { return !thread.futex_wait; }, deadline);
  thread.futex_wait.reset();
  if (end == Thread::WaitEnd::ready) return 0;
  if (end == Thread::WaitEnd::timed_out) return -ETIMEDOUT;
  return deadline == never ? restart_or_interrupt(thread) : -EINTR;
}

Instant absolute_deadline(Thread& thread) {
  Tracee& call = thread.tracee();
  if (call.argument(3) == 0) return never;
  const clockid_t clock =
      (call.int_argument(1) & FUTEX_CLOCK_REALTIME) != 0 ? CLOCK_REALTIME : CLOCK_MONOTONIC;
  return time_of_reading(thread, clock, to_duration(call.get<timespec>(call.argument(3))));
}

Reply futex(Thread& thread) {
  Tracee& call = thread.tracee();
  const bool is_private = (call.int_argument(1) & FUTEX_PRIVATE_FLAG) != 0;
  const auto bits = static_cast<std::uint32_t>(call.argument(5));
  switch (const int operation = call.int_argument(1) & FUTEX_CMD_MASK) {
    case FUTEX_WAIT:
      return wait_on_futex(thread, FUTEX_BITSET_MATCH_ANY, deadline_from(thread, 3));
    case FUTEX_WAIT_BITSET:
      return wait_on_futex(thread, bits, absolute_deadline(thread));
    case FUTEX_WAKE:
      return wake_futex(thread, call.argument(0), call.int_argument(2), is_private);
    case FUTEX_WAKE_BITSET:
      return wake_futex(thread, call.argument(0), call.int_argument(2), is_private, bits);
    // A waiter may always be woken without a reason, so those that would move to the other futex are woken.
    case FUTEX_REQUEUE:
    case FUTEX_CMP_REQUEUE:
      return wake_futex(thread, call.argument(0), INT32_MAX, is_private);
    default:
      thread.refuse("uses the futex operation " + std::to_string(operation));
  }
}

}  // namespace

// A futex that is not private may be in memory that a forked process has at the same address. It may just as
// well be another, so all waiters in other processes are woken.
long wake_futex(Thread& thread, Address address, long most, bool is_private, std::uint32_t bits) {
  std::map<std::uint64_t, Thread*> waiters;
  for (const ThreadGroup& process : program_of(thread).processes()) {
    if (is_private && &process != &thread.process()) continue;
    for (Thread* each : process.threads()) {
      if (const auto& wait = each->futex_wait; wait && wait->address == address && (wait->bits & bits) != 0)
        waiters[wait->turn] = each;
    }
  }
  long woken = 0;
  for (Thread* waiter : waiters | std::views::values) {
    if (&waiter->process() == &thread.process()) {
      if (woken == most) continue;
      ++woken;
    }
    waiter->futex_wait.reset();
    waiter->wake();
  }
  return woken;
}

void add_futex_calls(CallTable& table) {
  table.handle({SYS_futex}, futex);
  table.leave_untraced({SYS_set_robust_list});
  table.answer<-ENOSYS>({SYS_futex_waitv});
}

}  // namespace tarry::sim::traced
