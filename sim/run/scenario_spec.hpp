#pragma once

#include "props/history/spec.hpp"
#include "sim/scenario/scenario.hpp"

namespace tarry::sim {

/// What the checks hold a run of this scenario to: its routes' guarantees and its expectations.
props::Spec spec_of(const Scenario& scenario, bool live);

}  // namespace tarry::sim
