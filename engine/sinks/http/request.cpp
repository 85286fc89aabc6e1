#include "engine/sinks/http/request.hpp"

#include <curl/curl.h>
#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/sinks/added_headers.hpp"
#include "engine/sinks/encoding_error.hpp"
#include "engine/sinks/escape.hpp"

namespace tarry::sinks::http {
namespace {

// Few servers accept more. libcurl fails a much larger request with an error that would look temporary.
constexpr std::size_t max_header_bytes = std::size_t{64} << 10;

std::string header_line(std::string_view name, std::string_view value) {
  // libcurl takes "name:" to mean "omit this header", and "name;" to mean "send it with an empty value".
  return value.empty() ? fmt::format("{};", name) : fmt::format("{}: {}", name, value);
}

std::string form_encoded(const std::vector<Header>& headers) {
  std::vector<std::string> fields;
  fields.reserve(headers.size());
  for (const auto& [name, value] : headers)
    fields.push_back(url_encoded(name) + (value ? '=' + url_encoded(*value) : ""));
  return fmt::to_string(fmt::join(fields, "&"));
}

}  // namespace

std::vector<std::string> header_lines(const Route& route, const core::Send& send) {
  const Record record = send.record->unpack();
  require_intact_headers(record);
  std::vector<std::string> lines{header_line("Idempotency-Key", delivery_id(route.from, send))};
  for (const auto& [name, value] : added_headers(route, send))
    lines.push_back(header_line(name, value.value_or("")));
  if (record.key) lines.push_back(header_line(key_header, url_encoded(*record.key)));
  if (!record.value) lines.push_back(header_line(null_value_header, "true"));
  if (!record.headers.empty()) lines.push_back(header_line("tarry-headers", form_encoded(record.headers)));
  bool has_content_type = false;
  const auto add = [&](const std::string& name, std::string_view value) {
    lines.push_back(header_line(name, value));
    has_content_type = has_content_type || curl_strequal(name.c_str(), "content-type") != 0;
  };
  for (const std::string& name : route.http.forward_headers) {
    const auto has_name = [&](const Header& header) { return lower_case(header.name) == lower_case(name); };
    const auto last = std::ranges::find_if(record.headers.rbegin(), record.headers.rend(), has_name);
    if (last == record.headers.rend()) continue;
    if (const Bytes& value = last->value) add(name, trim(as_text(*value)));
  }

  std::size_t size = 0;
  for (const std::string& line : lines) size += line.size();
  if (size > max_header_bytes) {
    throw EncodingError{fmt::format("its key and headers take {} bytes as HTTP headers, and the limit is {}",
                                    size, max_header_bytes)};
  }

  for (const auto& [name, value] : route.http.headers) add(name, value);
  if (!has_content_type) lines.push_back(header_line("Content-Type", "application/octet-stream"));
  // Turns off "Expect: 100-continue", which delays a large body by a round trip or even by a second.
  lines.emplace_back("Expect:");
  return lines;
}

}  // namespace tarry::sinks::http
