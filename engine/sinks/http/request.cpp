#include "engine/sinks/http/request.hpp"

#include <curl/curl.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>

#include "engine/base/handle.hpp"
#include "engine/sinks/added_headers.hpp"
#include "engine/sinks/escape.hpp"

namespace tarry::sinks::http {
namespace {

// Few servers take more, and libcurl fails a much larger request in a way that looks worth retrying.
constexpr std::size_t most_header_bytes = std::size_t{64} << 10;

bool is_named(const std::string& name, const char* wanted) {
  return curl_strequal(name.c_str(), wanted) != 0;
}

std::string line(std::string_view name, std::string_view value) {
  // With a colon, libcurl would leave an empty header out.
  return value.empty() ? fmt::format("{};", name) : fmt::format("{}: {}", name, value);
}

std::string form_encoded(const std::vector<Header>& headers) {
  std::vector<std::string> fields;
  fields.reserve(headers.size());
  for (const auto& [name, value] : headers)
    fields.push_back(url_encoded(name) + (value ? '=' + url_encoded(*value) : ""));
  return fmt::to_string(fmt::join(fields, "&"));
}

void check_url(const std::string& url, const char* key, unsigned flags) {
  const Handle<CURLU, curl_url_cleanup> parsed{curl_url()};
  const CURLUcode error = url.find('\0') != std::string::npos
                              ? CURLUE_MALFORMED_INPUT
                              : curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), flags);
  if (error != CURLUE_OK)
    throw ConfigError{fmt::format("{} is not a valid URL: {}", key, curl_url_strerror(error))};
}

void check_header(const std::string& name, const std::string& value) {
  const auto in_token = [](char c) {
    return c > ' ' && c < 0x7F && std::string_view{R"("(),/:;<=>?@[\]{})"}.find(c) == std::string_view::npos;
  };
  if (name.empty() || !std::ranges::all_of(name, in_token)) {
    throw ConfigError{fmt::format("{:?} is not the name of an HTTP header", name.substr(0, 80))};
  }
  constexpr std::array own{"content-length", "expect", "idempotency-key", "transfer-encoding"};
  if (curl_strnequal(name.c_str(), "tarry-", 6) != 0 ||
      std::ranges::any_of(own, std::bind_front(is_named, name))) {
    throw ConfigError{fmt::format("Tarry sets the header {} itself", name)};
  }
  if (std::ranges::any_of(value, [](unsigned char c) { return (c < ' ' && c != '\t') || c == 0x7F; })) {
    throw ConfigError{
        fmt::format("the value of the header {} has a line break or another control character", name)};
  }
}

}  // namespace

void check_target(const Route& route) {
  check_url(route.to, "`to`", 0);
  if (route.to.find(":///") == route.to.find(':'))
    throw ConfigError{"`to` is not a valid URL: it has no host"};
  if (!route.http.proxy.empty()) check_url(route.http.proxy, "proxy", CURLU_NON_SUPPORT_SCHEME);
  for (const auto& [name, value] : route.http.headers) check_header(name, value);
}

std::vector<std::string> header_lines(const Route& route, const core::Send& send) {
  const Record& record = *send.record;
  std::vector<std::string> lines{line("Idempotency-Key", source_id(route.from, send.id))};
  for (const auto& [name, value] : added_headers(route, send))
    lines.push_back(line(name, value.value_or("")));
  if (record.key) lines.push_back(line(key_header, url_encoded(*record.key)));
  if (!record.value) lines.push_back(line(null_value_header, "true"));
  if (!record.headers.empty()) lines.push_back(line("tarry-headers", form_encoded(record.headers)));

  std::size_t size = 0;
  for (const std::string& each : lines) size += each.size();
  if (size > most_header_bytes) {
    throw EncodingError{fmt::format("its key and headers take {} bytes as HTTP headers, and the limit is {}",
                                    size, most_header_bytes)};
  }

  bool typed = false;
  for (const auto& [name, value] : route.http.headers) {
    lines.push_back(line(name, value));
    typed = typed || is_named(name, "content-type");
  }
  if (!typed) lines.push_back(line("Content-Type", "application/octet-stream"));
  lines.emplace_back("Expect:");  // Waiting for leave to send a large body costs a round trip, or a second.
  return lines;
}

core::SendOutcome outcome_of(long status) {
  if (status / 100 == 2) return core::SendOutcome::accepted;
  // These say more about the endpoint than about the record.
  constexpr std::array retried{401L, 403L, 404L, 408L, 429L};
  return status / 100 == 4 && std::ranges::count(retried, status) == 0 ? core::SendOutcome::refused
                                                                       : core::SendOutcome::failed;
}

}  // namespace tarry::sinks::http
