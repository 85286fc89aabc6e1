#pragma once

#include <filesystem>
#include <vector>

#include "sim/base/record.hpp"

namespace tarry::sim {

/// Real traffic, as `kcat -C -J` prints it.
struct TrafficCapture {
  struct Entry {
    Duration after;  ///< The first.
    Record record;
  };

  std::filesystem::path file;  ///< Absolute, so that a shrunk scenario finds it too.
  std::vector<Entry> entries;  ///< By time, and never none. Each partition keeps its order.
};

/// Throws ConfigError, with the file and the line.
TrafficCapture read_traffic_capture(const std::filesystem::path& file);

}  // namespace tarry::sim
