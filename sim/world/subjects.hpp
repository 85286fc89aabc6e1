#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <vector>

#include "tarry/config.hpp"

namespace tarry::sim {

/// The code under test: one instance's `main`. It runs the routes until it is asked to stop.
using Subject = std::function<void(const Config& config, const std::stop_token& stop)>;

std::vector<std::string> subject_names();
const Subject& find_subject(const std::string& name);

}  // namespace tarry::sim
