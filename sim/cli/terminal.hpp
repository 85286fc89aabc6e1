#pragma once

#include <string>
#include <string_view>

// Finds out what the user's terminal can display.
namespace tarry::sim {

/// Whether the file descriptor is a terminal that understands escape sequences.
bool is_terminal(int descriptor);

/// Whether standard output is such a terminal, and the user has not set `NO_COLOR`.
bool use_colour();

/// Replaces control characters, so that a file name, a record's key or a program's output cannot send escape
/// sequences to the terminal. Each line feed becomes `line_break`.
std::string printable(std::string_view text, std::string_view line_break = "?");

}  // namespace tarry::sim
