#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

namespace tarry::sim {

/// A real process, which outlives neither this object nor the thread that made it.
class ChildProcess {
 public:
  /// Its output goes to the descriptor. Throws HarnessError.
  ChildProcess(const std::vector<std::string>& arguments, int output);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  [[nodiscard]] pid_t id() const { return pid_; }
  void signal(int number) const;
  /// Its exit code, or 128 and the signal, once it has ended. Never waits.
  std::optional<int> outcome();
  /// The most memory that it or any of its children had, once it has ended.
  [[nodiscard]] std::size_t peak_bytes() const { return peak_bytes_; }

 private:
  pid_t pid_;
  std::optional<int> outcome_;
  std::size_t peak_bytes_ = 0;
};

/// A file with no name, so that no secret in it is left behind. Children inherit it.
class MemoryFile {
 public:
  explicit MemoryFile(const std::string& text = "");
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile();

  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] std::string path() const { return "/proc/self/fd/" + std::to_string(descriptor_); }
  [[nodiscard]] std::string text() const;

 private:
  int descriptor_;
};

}  // namespace tarry::sim
