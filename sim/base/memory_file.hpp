#pragma once

#include <string>
#include <string_view>

namespace tarry::sim {

/// A file that exists only in memory, for passing text to a child process or collecting the child's output.
/// It leaves no secret behind on disk. The constructor and the methods throw HarnessError.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view text = "");
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile();

  [[nodiscard]] int descriptor() const { return descriptor_; }
  /// Lets the programs that are started from now on inherit the file, and returns its path for them.
  [[nodiscard]] std::string share_with_programs() const;
  void append(std::string_view text) const;
  /// The whole content.
  [[nodiscard]] std::string text() const;

 private:
  int descriptor_;
};

}  // namespace tarry::sim
