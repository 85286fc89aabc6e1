#pragma once

#include <cstdint>
#include <map>

#include "props/history/history.hpp"
#include "sim/runtime/process.hpp"

namespace tarry::sim {

/// Measures how many bytes of records each instance has fetched and not yet delivered, over all its routes,
/// and remembers each instance's peak. Only for simulated runs.
class BufferGauge {
 public:
  /// `bytes` is negative when the process has finished with records.
  void add(const Process& process, std::int64_t bytes);
  /// Adds a `BufferPeak` event for each instance that ever held a record.
  void report_peaks(props::History& history) const;

 private:
  /// By process, so that a restarted instance begins at zero. Never iterate it: addresses differ between
  /// runs.
  std::map<const Process*, std::int64_t> levels_;
  std::map<int, props::BufferPeak> peaks_;  ///< By instance number.
};

}  // namespace tarry::sim
