#pragma once

#include <string>
#include <vector>

#include "engine/core/dispatch/send.hpp"

// A record as an HTTP request, and what the answer means.
namespace tarry::sinks::http {

/// Throws ConfigError, which repeats no secret.
void check_target(const Route& route);

/// As libcurl takes them. Their names never come from the record. Throws EncodingError.
std::vector<std::string> header_lines(const Route& route, const core::Send& send);

core::SendOutcome outcome_of(long status);

}  // namespace tarry::sinks::http
