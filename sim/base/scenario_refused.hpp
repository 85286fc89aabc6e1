#pragma once

#include "sim/base/harness_error.hpp"

namespace tarry::sim {

/// The scenario is bad in a way that shows only once it runs, as when Kafka properties contradict each other.
class ScenarioRefused : public HarnessError {
 public:
  using HarnessError::HarnessError;
};

}  // namespace tarry::sim
