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

std::string printable(std::string_view text, std::string_view line_break) {
  std::string safe;
  for (const char c : text) {
    if (c == '\n') {
      safe += line_break;
    } else if (c == '\t') {
      safe += ' ';
    } else {
      safe += static_cast<unsigned char>(c) < ' ' ? '?' : c;
    }
  }
  return safe;
}

}  // namespace tarry::sim
