#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

namespace tarry::sim {

/// Runs a program as a real child process. The child is killed when this object is destroyed, or when the
/// thread that created the object ends. Not thread-safe.
class ChildProcess {
 public:
  /// `arguments` begins with the program. The child's stdout and stderr go to the descriptor `output`.
  /// Throws HarnessError if the fork fails. A program that cannot be started gives the exit code 127.
  ChildProcess(const std::vector<std::string>& arguments, int output, const std::string& folder = ".");
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  [[nodiscard]] pid_t id() const { return pid_; }
  /// Does nothing once `outcome` has reported the end.
  void signal(int number) const;
  /// The child's exit code, or 128 plus the number of the signal that killed it. Empty while the child is
  /// still running. Never waits.
  std::optional<int> outcome();
  /// The peak resident memory of the child or of any of its own children. Zero until `outcome` has reported
  /// the end.
  [[nodiscard]] std::size_t peak_bytes() const { return peak_bytes_; }
  /// The same for the CPU time of the child and of all that it waited for, in seconds.
  [[nodiscard]] double cpu_s() const { return cpu_s_; }

 private:
  pid_t pid_;
  std::optional<int> outcome_;
  std::size_t peak_bytes_ = 0;
  double cpu_s_ = 0;
};

}  // namespace tarry::sim
