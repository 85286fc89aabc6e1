#pragma once

#include <string>
#include <vector>

// How scenario files spell the values of the enums in scenario.hpp. Each list is indexed by its enum.
namespace tarry::sim {

inline const std::vector<std::string>& producer_kind_names() {
  static const std::vector<std::string> names{"librdkafka", "tarry", "transactional"};
  return names;
}

inline const std::vector<std::string>& sink_failure_names() {
  static const std::vector<std::string> names{"error", "timeout", "ack-lost", "reject"};
  return names;
}

inline const std::vector<std::string> timestamp_type_names{"create", "append"};
inline const std::vector<std::string> node_kind_names{"brokers", "instances"};
inline const std::vector<std::string> direction_names{"in", "out"};

}  // namespace tarry::sim
