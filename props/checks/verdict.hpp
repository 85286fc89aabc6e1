#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "props/checks/history_index.hpp"

namespace tarry::props {

struct Violation {
  std::string check;
  std::size_t count = 0;
  std::string example;
  /// See CheckResult. They point into the evidence, and are left behind with it.
  std::vector<const RecordHistory*> records{};
};

/// A record that two routes read counts once in `produced`, and once for each route in the others.
struct RunStats {
  std::size_t produced = 0;
  std::size_t delivered = 0;
  std::size_t duplicates = 0;
  std::size_t dead_lettered = 0;
  std::size_t dropped = 0;
  std::size_t cancelled = 0;
  std::size_t held = 0;
  std::size_t excused = 0;
  Duration late_p50{};
  Duration late_p99{};
  Duration late_max{};
};

std::vector<std::string> check_names();

/// Runs every check, and gives those that failed.
std::vector<Violation> find_violations(const HistoryIndex& evidence);

RunStats compute_stats(const HistoryIndex& evidence);

/// The lateness of every first delivery, ascending.
std::vector<Duration> sorted_lateness(const HistoryIndex& evidence);

}  // namespace tarry::props
