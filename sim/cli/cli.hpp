#pragma once

namespace tarry::sim {

/// All of `tarry-sim`. Returns its exit code.
int command_line(int argc, char** argv);

}  // namespace tarry::sim
