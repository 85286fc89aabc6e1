#pragma once

#include <map>
#include <vector>

#include "props/journey.hpp"
#include "props/windows.hpp"

namespace tarry::props {

/// A history, sorted by record for the checks and plots. It points into the history and the contract.
struct Evidence {
  struct OfRoute {
    const Route* route;
    std::vector<Journey> journeys;  ///< By partition, then offset.
    /// By the faults that open them. Most records share the same.
    std::map<std::vector<bool>, Windows> windows{};
  };

  Evidence(const History& history, const Contract& held_to);
  Evidence(const Evidence&) = delete;
  Evidence& operator=(const Evidence&) = delete;
  ~Evidence() = default;

  const History* events;
  const Contract* contract;
  std::vector<OfRoute> routes;
  std::vector<const Fault*> faults;
  std::vector<const InstanceChanged*> instance_changes;
  std::vector<const BufferPeak*> buffer_peaks;
  /// Deliveries of something that was never produced to their route's source.
  std::vector<const Delivered*> strays;
  std::size_t produced = 0;

  void for_each_journey(auto visit) const {
    for (const OfRoute& route : routes) {
      for (const Journey& journey : route.journeys) visit(journey);
    }
  }
};

}  // namespace tarry::props
