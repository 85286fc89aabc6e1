#include "sim/recorder/buffer_gauge.hpp"

#include "sim/runtime/simulation.hpp"

namespace tarry::sim {

void BufferGauge::add(const Process& process, std::int64_t bytes) {
  const auto level = static_cast<std::size_t>(levels_[&process] += bytes);
  props::BufferPeak& peak = peaks_[process.host->instance];
  if (level > peak.bytes) {
    peak = {.instance = process.host->instance, .bytes = level, .reached = Simulation::current().now()};
  }
}

void BufferGauge::report_peaks(props::History& history) const {
  for (auto [instance, peak] : peaks_) {
    peak.t = Simulation::current().now();
    if (peak.bytes > 0) history.emplace_back(peak);
  }
}

}  // namespace tarry::sim
