#pragma once

#include <string>
#include <vector>

#include "sim/run/result.hpp"

namespace tarry::sim {

struct CheckFlags {
  std::vector<std::string> folders;
  std::vector<std::string> checks;
  bool json = false;
};

/// `tarry-sim check`: judges saved histories again, and prints the results as `run` does. A history that
/// cannot be read is reported, and the others are still judged.
ExitCode check_command(const CheckFlags& flags);

}  // namespace tarry::sim
