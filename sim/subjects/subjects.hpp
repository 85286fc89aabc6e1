#pragma once

#include <string>
#include <vector>

#include "tarry/sim.hpp"

namespace tarry::sim {

std::vector<std::string> subject_names();
const Subject& find_subject(const std::string& name);

}  // namespace tarry::sim
