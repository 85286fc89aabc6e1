#pragma once

#include <string>
#include <vector>

#include "engine/core/dispatch/send.hpp"

namespace tarry::sinks::http {

/// The headers of the HTTP request for a record, as lines in the form that CURLOPT_HTTPHEADER takes.
///
/// The record's key and its own headers are percent-encoded into the values of `tarry-key` and
/// `tarry-headers`. A header in `forward_headers` has its control characters encoded. So no header name comes
/// from the record, and a record cannot forge an HTTP header. Throws EncodingError if the lines that describe
/// the record take more than 64 KiB.
std::vector<std::string> header_lines(const Route& route, const core::Send& send);

}  // namespace tarry::sinks::http
