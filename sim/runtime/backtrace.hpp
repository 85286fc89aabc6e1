#pragma once

#include <array>
#include <cstddef>
#include <string_view>

// Describes a thread's stack from inside a signal handler, where nothing may be allocated.
namespace tarry::sim {

/// Text in a buffer of fixed size. What does not fit is cut off.
class FixedText {
 public:
  FixedText& operator<<(std::string_view part) {
    size_ += part.copy(buffer_.data() + size_, buffer_.size() - size_);
    return *this;
  }
  [[nodiscard]] std::string_view view() const { return {buffer_.data(), size_}; }

 private:
  std::array<char, 8192> buffer_{};
  std::size_t size_ = 0;
};

/// Loads the unwinder, which allocates. Call it before any signal can come.
void prepare_backtraces();

/// Appends a line for each call that the signal interrupted, innermost first. A line has the function's name,
/// and its file and offset as `addr2line` takes them. `handler_return` is the signal handler's return
/// address.
void append_backtrace(FixedText& text, const void* handler_return);

}  // namespace tarry::sim
