#pragma once

#include <filesystem>
#include <vector>

#include "sim/base/record.hpp"
#include "sim/scenario/captured_schedule.hpp"

namespace tarry::sim {

/// Real records that a workload replays, read from the output of `kcat -C -J`.
struct TrafficCapture {
  struct Entry {
    Duration since_start;  ///< The time from the capture's first timestamp to this record.
    Record record;
    CapturedSchedule schedule{};
  };

  /// The path is absolute, so that a shrunk scenario, which is saved in another folder, still finds the file.
  std::filesystem::path file;
  /// Sorted by time, and never empty. The records of one partition keep their order: a record whose timestamp
  /// is missing or goes backwards gets the time of the record before it.
  std::vector<Entry> entries;
};

/// Reads the whole file into memory. Throws ConfigError, whose message gives the file and the line. With a
/// `schedule_route`, each record's schedule is moved from its headers to `Entry::schedule`.
TrafficCapture read_traffic_capture(const std::filesystem::path& file, const Route* schedule_route = nullptr);

}  // namespace tarry::sim
