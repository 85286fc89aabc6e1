#pragma once

#include <atomic>
#include <cstdint>

#include "engine/core/actions.hpp"
#include "tarry/engine.hpp"

namespace tarry::service {

/// Logs and counts what becomes of one route's records. One thread writes it.
class Journal {
 public:
  explicit Journal(Route route) : route_{std::move(route)} {}

  void note(const core::Result& result, core::Fate fate, core::SteadyTime now);
  void note(const core::Misplaced& misplaced) const;

  /// From any thread.
  [[nodiscard]] Totals totals() const { return {delivered_, failed_attempts_, dead_lettered_, dropped_}; }

 private:
  Route route_;
  core::SteadyTime quiet_until_{};
  std::atomic<std::uint64_t> delivered_ = 0;
  std::atomic<std::uint64_t> failed_attempts_ = 0;
  std::atomic<std::uint64_t> dead_lettered_ = 0;
  std::atomic<std::uint64_t> dropped_ = 0;
};

}  // namespace tarry::service
