#pragma once

#include <string>
#include <string_view>

#include "tarry/config.hpp"

namespace tarry::program {

/// Makes the default logger write to standard error, one line for each message whatever that holds.
void set_up_logging(LogFormat format);

/// Without its line feed. Control characters and bytes that are not UTF-8 are escaped or replaced.
std::string log_line(LogFormat format, std::string_view time, std::string_view level,
                     std::string_view message);

}  // namespace tarry::program
