#pragma once

#include <sys/types.h>
#include <sys/user.h>

#include <array>
#include <cstdint>
#include <exception>
#include <initializer_list>
#include <string>
#include <string_view>

namespace tarry::sim::traced {

/// An address in a traced program's memory.
using Address = std::uint64_t;

/// Thrown for an address that the program cannot use either. The system call then fails with EFAULT.
struct BadAddress : std::exception {};

/// One real thread under ptrace: its registers and its memory. The thread is stopped, except during the
/// methods that say that they run it.
class Tracee {
 public:
  struct Stop {
    enum class Kind : std::uint8_t {
      call,          ///< The seccomp filter has stopped a system call, before the kernel begins it.
      call_returns,  ///< The kernel has finished the call.
      signal,        ///< A signal is about to be delivered.
      new_thread,    ///< The call has made a thread or a process.
      new_image,     ///< The call has loaded another program.
      exit,
    };
    Kind kind;
    int value = 0;  ///< The signal, the new thread's id, or the exit status as `wait` gives it.
  };

  /// Waits for the first stop of a thread that is traced from its start.
  explicit Tracee(pid_t id);

  [[nodiscard]] pid_t id() const { return id_; }

  /// These two run the thread. They first deliver the signal that `pass_on` has named.
  Stop run_to_next_stop();
  Stop continue_call();
  void pass_on(int signal) { signal_ = signal; }

  [[nodiscard]] long call_number() const { return static_cast<long>(registers_.orig_rax); }
  [[nodiscard]] std::uint64_t argument(std::size_t index) const { return arguments().at(index); }
  [[nodiscard]] int int_argument(std::size_t index) const { return static_cast<int>(argument(index)); }
  using Arguments = std::array<std::uint64_t, 6>;
  [[nodiscard]] Arguments arguments() const;

  /// Has the kernel carry out another call when the thread next runs. The thread will not see the change.
  void replace_call(long number, const Arguments& arguments);
  /// Runs a call in place of the stopped one, and returns its result. That is possible once for each stop,
  /// and the call must not block. `answer` must follow.
  long execute(long number, const Arguments& arguments);
  long execute() { return execute(call_number(), arguments()); }
  /// What the kernel has returned, at a `call_returns` stop.
  [[nodiscard]] long result() const;
  /// Sets the result of the stopped call. The kernel skips the call unless it has begun it.
  void answer(long result);
  /// The thread makes the stopped call again when it next runs.
  void repeat_call();
  /// Runs a call in a thread that has just loaded a program. Call `reload_registers` first.
  long inject(long number, const Arguments& arguments);

  void reload_registers();
  [[nodiscard]] const user_regs_struct& registers() const { return registers_; }
  user_regs_struct& change_registers();
  /// One bit for each signal, from the lowest.
  [[nodiscard]] std::uint64_t blocked_signals() const;
  [[nodiscard]] std::uint64_t pending_signals() const;
  /// Changes the process id that the signal of the current stop seems to come from.
  void set_signal_sender(int process) const;

  [[nodiscard]] std::string read(Address address, std::size_t size) const;
  /// Reads a path, or other text that ends with a zero.
  [[nodiscard]] std::string read_text(Address address) const;
  void write(Address address, std::string_view bytes) const;

  template <typename T>
  [[nodiscard]] T get(Address address) const {
    T value{};
    read_into(address, &value, sizeof value);
    return value;
  }
  /// Does nothing for a null address.
  template <typename T>
  void put(Address address, const T& value) const {
    if (address != 0) write(address, {reinterpret_cast<const char*>(&value), sizeof value});
  }

  /// The path of one of the thread's entries in /proc, such as "fd/3".
  [[nodiscard]] std::string proc_path(std::string_view entry) const;
  /// The file and the offset of the code at which the thread is stopped.
  [[nodiscard]] std::string place() const;
  /// Stops the thread from inside a signal handler that has interrupted its run.
  void interrupt();
  /// Lets a thread that is exiting go, without waiting for it.
  void release() const;
  /// Waits until a thread that is exiting, or has been killed, is gone.
  void reap() const;

 private:
  Stop run(int request);
  Stop await_stop();
  void read_into(Address address, void* data, std::size_t size) const;

  pid_t id_;
  user_regs_struct registers_{};  ///< As the program set them, whatever call is run in place of its own.
  bool registers_changed_ = false;
  bool call_has_begun_ = false;
  int signal_ = 0;
};

}  // namespace tarry::sim::traced
