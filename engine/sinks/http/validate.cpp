#include "engine/sinks/http/validate.hpp"

#include <curl/curl.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "engine/base/handle.hpp"
#include "engine/base/text.hpp"
#include "engine/sinks/http/url.hpp"

namespace tarry::sinks::http {
namespace {

void check_url(const std::string& url, const char* key, unsigned flags) {
  const Handle<CURLU, curl_url_cleanup> parsed{curl_url()};
  const CURLUcode error = url.find('\0') != std::string::npos
                              ? CURLUE_MALFORMED_INPUT
                              : curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), flags);
  if (error != CURLUE_OK)
    throw ConfigError{fmt::format("{} is not a valid URL: {}", key, curl_url_strerror(error))};
}

void check_header(const std::string& name, const std::string& value) {
  const auto is_token_character = [](char c) {
    return c > ' ' && c < 0x7F && std::string_view{R"("(),/:;<=>?@[\]{})"}.find(c) == std::string_view::npos;
  };
  if (name.empty() || !std::ranges::all_of(name, is_token_character)) {
    throw ConfigError{fmt::format("{:?} is not the name of an HTTP header", name.substr(0, 80))};
  }
  constexpr std::array reserved{"content-length", "expect", "idempotency-key", "transfer-encoding"};
  if (curl_strnequal(name.c_str(), "tarry-", 6) != 0 || std::ranges::any_of(reserved, [&](const char* each) {
        return curl_strequal(name.c_str(), each) != 0;
      })) {
    throw ConfigError{fmt::format("Tarry sets the header {} itself", name)};
  }
  if (std::ranges::any_of(value, [](unsigned char c) { return (c < ' ' && c != '\t') || c == 0x7F; })) {
    throw ConfigError{
        fmt::format("the value of the header {} has a line break or another control character", name)};
  }
}

void check_forwarded_header(const std::string& name, const Http& http) {
  check_header(name, "");
  constexpr std::array<std::string_view, 8> structural{
      "connection",       "host", "keep-alive", "proxy-authorization",
      "proxy-connection", "te",   "trailer",    "upgrade"};
  if (std::ranges::count(structural, lower_case(name)) > 0)
    throw ConfigError{fmt::format("a record may not set the header {}, which steers the request", name)};
  if (std::ranges::any_of(http.headers,
                          [&](const auto& each) { return lower_case(each.first) == lower_case(name); }))
    throw ConfigError{fmt::format("the header {} is in both `headers` and `forward_headers`", name)};
}

}  // namespace

void check_target(const Route& route) {
  check_url(route.to, "`to`", 0);
  if (route.to.find(":///") == route.to.find(':'))
    throw ConfigError{"`to` is not a valid URL: it has no host"};
  if (!route.http.proxy.empty()) check_url(route.http.proxy, "proxy", CURLU_NON_SUPPORT_SCHEME);
  for (const auto& [name, value] : route.http.headers) check_header(name, value);
  for (const std::string& name : route.http.forward_headers) check_forwarded_header(name, route.http);
  if (std::ranges::any_of(route.http.success, [](int status) { return status < 200 || status > 599; }))
    throw ConfigError{"a status in `success` must be from 200 to 599"};
  const UrlBuilder throws_if_invalid{route};
}

}  // namespace tarry::sinks::http
