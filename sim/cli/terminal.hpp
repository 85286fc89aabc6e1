#pragma once

// Finds out what the user's terminal can display.
namespace tarry::sim {

/// Whether the file descriptor is a terminal that understands escape sequences.
bool is_terminal(int descriptor);

/// Whether standard output is such a terminal, and the user has not set `NO_COLOR`.
bool use_colour();

}  // namespace tarry::sim
