#pragma once

#include "props/checks/verdict.hpp"
#include "sim/scenario/parse.hpp"
#include "sim/subjects/subjects.hpp"

namespace tarry::sim {

/// The names of the subjects and checks that this program has. The scenario parser refuses any others.
inline KnownNames known_names() { return {.subjects = subject_names(), .checks = props::check_names()}; }

}  // namespace tarry::sim
