#pragma once

#include "sim/base/harness_error.hpp"

namespace tarry::sim {

/// Thrown when a scenario turns out to be invalid after its run has begun, for example because its Kafka
/// properties contradict each other. It is reported as the user's bad input, not as a failure of the
/// simulator.
class ScenarioRefused : public HarnessError {
 public:
  using HarnessError::HarnessError;
};

}  // namespace tarry::sim
