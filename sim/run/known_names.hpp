#pragma once

#include "props/checks/verdict.hpp"
#include "sim/scenario/parse.hpp"
#include "sim/subjects/subjects.hpp"

namespace tarry::sim {

/// The subjects and checks that this program has, for the scenario parser.
inline KnownNames known_names() { return {.subjects = subject_names(), .checks = props::check_names()}; }

}  // namespace tarry::sim
