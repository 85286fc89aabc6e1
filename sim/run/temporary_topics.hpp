#pragma once

#include <string>
#include <vector>

#include "sim/client/admin.hpp"
#include "sim/scenario/scenario.hpp"

namespace tarry::sim {

/// A copy of the scenario in which every topic and group name has the prefix. Routes keep their names.
Scenario with_name_prefix(Scenario scenario, const std::string& prefix);

/// A live run's topics on the real cluster. The destructor deletes the topics that were created, and the
/// routes' groups. It logs a failure to do so.
class TemporaryTopics {
 public:
  /// The scenario must outlive this object. Throws ConfigError.
  explicit TemporaryTopics(const Scenario& scenario) : scenario_{&scenario}, admin_{scenario.config.kafka} {}
  TemporaryTopics(const TemporaryTopics&) = delete;
  TemporaryTopics& operator=(const TemporaryTopics&) = delete;
  ~TemporaryTopics();

  /// Throws HarnessError. This is not part of the constructor, so that the destructor cleans up after a
  /// failure.
  void create();

 private:
  const Scenario* scenario_;
  Admin admin_;
  std::vector<std::string> created_;
};

}  // namespace tarry::sim
