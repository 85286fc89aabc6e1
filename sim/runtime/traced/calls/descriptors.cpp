// Closing, copying and configuring descriptors. The kernel does each for the real descriptor, and the
// process's table of simulated files follows.

#include <fcntl.h>
#include <linux/close_range.h>
#include <sys/file.h>
#include <sys/ioctl.h>

#include "sim/runtime/traced/calls/calls.hpp"

namespace tarry::sim::traced {
namespace {

using namespace std::chrono_literals;

Reply close_descriptor(Thread& thread) {
  thread.process().descriptors.extract(thread.tracee().int_argument(0));
  return {};
}

Reply close_descriptors(Thread& thread) {
  const Tracee& call = thread.tracee();
  if ((call.argument(2) & CLOSE_RANGE_CLOEXEC) != 0) return {};
  std::erase_if(thread.process().descriptors, [&](const auto& entry) {
    const auto descriptor = static_cast<unsigned>(entry.first);
    return static_cast<unsigned>(call.argument(0)) <= descriptor &&
           descriptor <= static_cast<unsigned>(call.argument(1));
  });
  return {};
}

Reply duplicate(Thread& thread) {
  const std::shared_ptr<OpenFile> file = file_argument(thread);
  const long copy = thread.tracee().execute();
  if (copy < 0) return copy;
  thread.process().descriptors.extract(static_cast<int>(copy));
  if (file) thread.process().descriptors[static_cast<int>(copy)] = file;
  return copy;
}

/// The kernel must not wait for a lock whose holder is stopped. So the call only tries, and is made again.
Reply wait_for_lock(Thread& thread, std::uint64_t command_that_only_tries) {
  Tracee& call = thread.tracee();
  const long result =
      call.execute(call.call_number(), {call.argument(0), command_that_only_tries, call.argument(2)});
  if (result != -EAGAIN && result != -EACCES) return result;
  if (thread.wait([] { return false; }, now() + 10ms) == Thread::WaitEnd::interrupted)
    return restart_or_interrupt(thread);
  call.repeat_call();
  return {};
}

Reply lock_file(Thread& thread) {
  const std::uint64_t operation = thread.tracee().argument(1);
  return (operation & LOCK_NB) != 0 ? Reply{} : wait_for_lock(thread, operation | LOCK_NB);
}

Reply control_descriptor(Thread& thread) {
  const Tracee& call = thread.tracee();
  const int command = call.int_argument(1);
  if (command == F_DUPFD || command == F_DUPFD_CLOEXEC) return duplicate(thread);
  if (command == F_SETLKW) return wait_for_lock(thread, F_SETLK);
  if (command == F_OFD_SETLKW) return wait_for_lock(thread, F_OFD_SETLK);
  if (const auto file = file_argument(thread); file && command == F_SETFL)
    file->is_nonblocking = (call.int_argument(2) & O_NONBLOCK) != 0;
  return {};
}

Reply control_device(Thread& thread) {
  const Tracee& call = thread.tracee();
  const std::shared_ptr<OpenFile> file = file_argument(thread);
  if (file && call.int_argument(1) == FIONBIO) file->is_nonblocking = call.get<int>(call.argument(2)) != 0;
  if (!file || call.int_argument(1) != FIONREAD) return {};
  std::string bytes;
  call.put(call.argument(2), static_cast<int>(std::max(file->read(bytes, INT32_MAX, /*peek=*/true), 0L)));
  return 0;
}

/// Files are the run's input, so a program that watches them is never told of a change.
Reply watch_files(Thread& thread) {
  Tracee& call = thread.tracee();
  const int flags = call.call_number() == SYS_inotify_init1 ? call.int_argument(0) : 0;
  return install(thread, call.execute(), std::make_shared<OpenFile>(), flags);
}

}  // namespace

long install(Thread& thread, long descriptor, std::shared_ptr<OpenFile> file, int flags) {
  if (descriptor < 0) return descriptor;
  file->is_nonblocking = (flags & O_NONBLOCK) != 0;
  thread.process().descriptors[static_cast<int>(descriptor)] = std::move(file);
  return descriptor;
}

long install_with_new_descriptor(Thread& thread, std::shared_ptr<OpenFile> file, int flags) {
  const auto kept_flags = static_cast<std::uint64_t>(flags & (O_NONBLOCK | O_CLOEXEC));
  return install(thread, thread.tracee().execute(SYS_eventfd2, {0, kept_flags}), std::move(file), flags);
}

void add_descriptor_calls(CallTable& table) {
  table.handle({SYS_close}, close_descriptor);
  table.handle({SYS_close_range}, close_descriptors);
  table.handle({SYS_dup, SYS_dup2, SYS_dup3}, duplicate);
  table.handle({SYS_fcntl}, control_descriptor);
  table.handle({SYS_flock}, lock_file);
  table.handle({SYS_ioctl}, control_device);
  table.handle({SYS_inotify_init, SYS_inotify_init1}, watch_files);
  table.leave_untraced({SYS_inotify_rm_watch});
}

}  // namespace tarry::sim::traced
