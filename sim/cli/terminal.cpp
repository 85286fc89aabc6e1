#include "sim/cli/terminal.hpp"

#include <unistd.h>

#include <cstdlib>
#include <string_view>

namespace tarry::sim {
namespace {

std::string_view environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

bool is_terminal(int descriptor) { return isatty(descriptor) != 0 && environment_variable("TERM") != "dumb"; }

bool use_colour() { return is_terminal(STDOUT_FILENO) && environment_variable("NO_COLOR").empty(); }

}  // namespace tarry::sim
