#pragma once

#include <string>
#include <string_view>

#include "tarry/config.hpp"

// The log format of the `tarry` program. Messages can quote a record's bytes, so they are escaped to keep a
// record from forging a log line.
namespace tarry::program {

/// Makes spdlog's default logger write to standard error, with exactly one line for each message.
void set_up_logging(LogFormat format);

/// Formats one line, without its line feed. Control characters are escaped, and invalid UTF-8 is replaced.
std::string log_line(LogFormat format, std::string_view time, std::string_view level,
                     std::string_view message);

}  // namespace tarry::program
