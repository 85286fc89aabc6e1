#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <bit>
#include <cstdarg>
#include <cstdint>

#include "sim/runtime/libc/interpose.hpp"

// libstdc++ builds futures, semaphores, latches and atomic waits on the futex system call.
namespace tarry::sim::libc {
namespace {

long futex(const std::uint32_t* word, int operation, std::uint32_t value, const timespec* timeout) {
  // A futex may wake for no reason, so all of a process's can share one queue.
  WaitQueue& waiters = this_process().futex_waiters;
  const int command = operation & FUTEX_CMD_MASK;
  if (command == FUTEX_WAKE || command == FUTEX_WAKE_BITSET) {
    scheduler().wake_all(waiters);
    return 0;
  }
  if (command != FUTEX_WAIT && command != FUTEX_WAIT_BITSET) return fail_with(ENOSYS);
  if (*word != value) return fail_with(EAGAIN);

  Instant deadline = never;
  if (timeout != nullptr && command == FUTEX_WAIT) deadline = after(scheduler().now(), to_duration(*timeout));
  if (timeout != nullptr && command == FUTEX_WAIT_BITSET) {
    deadline =
        to_instant((operation & FUTEX_CLOCK_REALTIME) != 0 ? CLOCK_REALTIME : CLOCK_MONOTONIC, *timeout);
  }
  return scheduler().wait(waiters, deadline) ? 0 : fail_with(ETIMEDOUT);
}

}  // namespace

extern "C" long syscall(long number, ...) noexcept {
  std::array<long, 6> a{};
  std::va_list arguments;
  va_start(arguments, number);
  for (long& argument : a) argument = va_arg(arguments, long);
  va_end(arguments);
  if (!simulated() || number != SYS_futex) {
    return TARRY_REAL(syscall)(number, a[0], a[1], a[2], a[3], a[4], a[5]);
  }
  return futex(std::bit_cast<const std::uint32_t*>(a[0]), static_cast<int>(a[1]),
               static_cast<std::uint32_t>(a[2]), std::bit_cast<const timespec*>(a[3]));
}

}  // namespace tarry::sim::libc
