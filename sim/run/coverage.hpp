#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "props/checks/history_index.hpp"
#include "sim/scenario/scenario.hpp"

namespace tarry::sim {

/// What a run reached. Guided search keeps the scenarios that reach something new.
struct Coverage {
  /// Each is a line of text, such as "HTTP route: instance killed after pause". Corpus files store them.
  std::vector<std::string> situations{};
  std::vector<Instant> event_times{};  ///< A few of each kind of event, in order. Faults are aimed at them.
};

/// The situations are the probes that were reached, and the pairs of events of which the second came during
/// or just after the first. The events are those of the history, so they need no help from the subject.
Coverage coverage_of(const Scenario& scenario, const props::HistoryIndex& index,
                     const std::map<std::string, std::uint64_t>& probes);

/// Such as "exactly-once schedule route". Routes of one kind run much the same code.
std::string kind_of_route(const Route& route);

}  // namespace tarry::sim
