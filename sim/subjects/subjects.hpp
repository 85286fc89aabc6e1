#pragma once

#include <string>
#include <vector>

#include "tarry/sim.hpp"

// The subjects that this program can run: "tarry", which is the engine, and those given to `add_subject`.
namespace tarry::sim {

/// In alphabetical order.
std::vector<std::string> subject_names();

/// `name` must be one of the `subject_names`.
const Subject& find_subject(const std::string& name);

}  // namespace tarry::sim
