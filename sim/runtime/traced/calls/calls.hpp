#pragma once

#include <sys/syscall.h>
#include <sys/time.h>

#include <functional>
#include <initializer_list>
#include <optional>
#include <span>
#include <vector>

#include "sim/runtime/traced/tracer.hpp"

// The system calls of traced programs. Each file in this folder handles one family of calls, and adds it to
// the table. A call that is not in the table ends the run with an error, so that none is overlooked.
namespace tarry::sim::traced {

/// The call's result, with an error as a negative errno. Empty if the kernel is to carry out the call as the
/// program made it.
using Reply = std::optional<long>;
/// Runs on the fiber of the thread that has made the call, and may block.
using Handler = Reply (*)(Thread& thread);

class CallTable {
 public:
  void handle(std::initializer_list<long> calls, Handler handler);
  /// For calls that neither block nor show anything that varies. They never stop.
  void leave_untraced(std::initializer_list<long> calls) { untraced_.insert(untraced_.end(), calls); }
  /// Answers the calls with a constant, and does not carry them out.
  template <long Result>
  void answer(std::initializer_list<long> calls) {
    handle(calls, [](Thread&) -> Reply { return Result; });
  }

  /// Null for a call that is not handled.
  [[nodiscard]] Handler find(long call) const;
  [[nodiscard]] std::span<const long> untraced() const { return untraced_; }

 private:
  std::vector<Handler> handlers_;  ///< By the call's number.
  std::vector<long> untraced_;
};

const CallTable& call_table();

void add_clock_calls(CallTable& table);
void add_descriptor_calls(CallTable& table);
void add_file_calls(CallTable& table);
void add_futex_calls(CallTable& table);
void add_machine_calls(CallTable& table);
void add_pipe_calls(CallTable& table);
void add_polling_calls(CallTable& table);
void add_process_calls(CallTable& table);
void add_signal_calls(CallTable& table);
void add_socket_calls(CallTable& table);
void add_timer_calls(CallTable& table);
void add_transfer_calls(CallTable& table);

// What the families need from each other, by the file that has it.

inline Program& program_of(const Thread& thread) { return thread.process().program(); }
inline Tracer& tracer_of(const Thread& thread) { return program_of(thread).tracer(); }

// clocks.cpp

Duration read_clock(const Thread& thread, clockid_t clock);
/// The virtual time at which the clock will show this reading, unless it jumps before then.
Instant time_of_reading(const Thread& thread, clockid_t clock, Duration reading);
/// Rounds up to whole microseconds. A length that no run could reach becomes `never`.
Duration to_duration(const timespec& length);
Duration to_duration(const timeval& length);
timespec to_timespec(Duration length);
timeval to_timeval(Duration length);
/// The end of the timeout to which an argument points, as a timespec. `never` if the argument is null.
Instant deadline_from(Thread& thread, std::size_t argument);

// descriptors.cpp

/// Gives the process's new descriptor this file. `flags` may have O_NONBLOCK. Returns `descriptor`, which may
/// be an error.
long install(Thread& thread, long descriptor, std::shared_ptr<OpenFile> file, int flags = 0);
/// The same, for a call that must not reach the kernel. `flags` may also have O_CLOEXEC.
long install_with_new_descriptor(Thread& thread, std::shared_ptr<OpenFile> file, int flags);

/// The file of the descriptor in the call's first argument. Null if it is of another kind.
template <typename File = OpenFile>
std::shared_ptr<File> file_argument(Thread& thread) {
  return std::dynamic_pointer_cast<File>(thread.process().file(thread.tracee().int_argument(0)));
}

// files.cpp

/// Replaces a path argument by one that leads to the real file. Returns false if the file is hidden.
bool translate_path(Thread& thread, Tracee::Arguments& arguments, std::size_t index, std::size_t slot = 0);
/// Notes the virtual time at which a real file was written.
void note_modified(Thread& thread, int descriptor);

// futex.cpp

long wake_futex(Thread& thread, Address address, long most, bool is_private, std::uint32_t bits = UINT32_MAX);

// machine.cpp

/// The next bytes of the stream that the seed gives the program.
std::string random_bytes(const Program& program, std::size_t size);

// processes.cpp

/// Prepares a process that has just loaded a program, before any of that runs.
void set_up_new_image(Thread& thread);

// signals.cpp

/// `timer` is the value of a POSIX timer that the signal comes from.
void send_signal(ThreadGroup& process, int signal, Thread* thread = nullptr,
                 std::optional<sigval> timer = {});
/// For a process whose child has just ended. The kernel has sent it SIGCHLD.
void notify_of_child(ThreadGroup& parent);
/// Ends a call that a signal has interrupted. It is made again if the signal's handler has SA_RESTART.
Reply restart_or_interrupt(Thread& thread);
/// Calls `wait` with the signal mask at this address in force, as `ppoll` does. The address may be null.
Reply with_signal_mask(Thread& thread, Address mask, const std::function<long()>& wait);

// transfers.cpp

/// Calls `attempt` until it returns something other than EAGAIN, and waits for `events` in between. With
/// `may_block` false, it is called once.
Reply attempt_until_done(Thread& thread, OpenFile& file, int events, bool may_block,
                         const std::function<long()>& attempt);

}  // namespace tarry::sim::traced
