#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "sim/scenario/scenario.hpp"

namespace tarry::sim {

/// What a scenario puts one route through, as far as can be told without running it. Traits with different
/// names make the subject run different code.
struct RouteTraits {
  struct TimedFault {
    std::string form;  ///< Its kind, and what sets it apart from others of that kind.
    Instant begin;
    Instant end;  ///< Includes the time in which the subject reacts.
  };

  std::string kind;
  std::set<std::string_view> settings;
  std::vector<TimedFault> faults;  ///< In order of time. Those that would miss the route are left out.
};

/// Routes without traffic are left out.
std::vector<RouteTraits> traits_of(const Scenario& scenario);

}  // namespace tarry::sim
