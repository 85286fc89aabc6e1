#pragma once

#include <span>

#include "props/history/history.hpp"

namespace tarry::sim {

/// Whether the events show that the instance was expelled, and has been neither assigned nor restarted since.
bool is_left_expelled(std::span<const props::Event> events, int instance);

}  // namespace tarry::sim
