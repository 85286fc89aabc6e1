#pragma once

#include <cstdint>
#include <string_view>

#include "sim/base/time.hpp"
#include "sim/runtime/traced/tracee.hpp"

namespace tarry::sim::traced {

/// The memory that the simulator shares with every traced process, at one fixed address. Only one thread runs
/// at a time, so it needs no lock.
///
/// It holds a replacement for the vDSO, the library through which programs read the clock without a system
/// call. The replacement shows virtual time. Stopping the thread for each read would be several times slower.
class SharedMemory {
 public:
  static constexpr Address address = 0x7E00'0000'0000;

  /// Throws HarnessError.
  SharedMemory();
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;
  ~SharedMemory();

  /// Maps the memory into a process that has just loaded a program. Throws HarnessError.
  void map_into(Tracee& tracee) const;
  [[nodiscard]] static Address vdso_address();

  /// After `free_reads` reads of the clock, the vDSO makes a system call for each.
  void set_clocks(Duration steady, Duration wall, std::int64_t free_reads);
  [[nodiscard]] std::int64_t free_reads() const;

  /// Stores a path for the next system call, and returns its address. A call can have two, numbered 0 and 1.
  Address store_path(std::size_t index, std::string_view path);

 private:
  struct Layout;

  int id_;
  Layout* layout_;
};

}  // namespace tarry::sim::traced
