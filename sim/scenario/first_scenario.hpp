#pragma once

#include <string>
#include <vector>

namespace tarry::sim {

/// What a user says about a service in order to get a first scenario.
struct ServiceDescription {
  std::string from = "in";
  std::string to = "out";              ///< Empty for a service that only consumes.
  std::string group{};                 ///< Empty for a route's default group.
  std::vector<std::string> command{};  ///< Empty for Tarry's engine.
};

/// Returns a scenario file with comments that explain its keys. The text is not validated.
std::string first_scenario(const ServiceDescription& service);

}  // namespace tarry::sim
