#include "engine/sinks/http/transfer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/sinks/http/request.hpp"

namespace tarry::sinks::http {
namespace {

constexpr std::size_t answer_bytes_kept = 200;
// A date from a wrong clock must not stop a key for years.
constexpr std::chrono::seconds longest_retry_after = std::chrono::hours{1};

}  // namespace

Transfer::Transfer(CURLM* multi, const Route& route, core::Send send)
    : multi_{multi}, send_{std::move(send)} {
  for (const std::string& line : header_lines(route, send_)) {
    headers_.reset(curl_slist_append(headers_.release(), line.c_str()));
    if (!headers_) throw std::bad_alloc{};
  }
  const Bytes& body = send_.record->value;
  set(CURLOPT_URL, route.to.c_str());
  set(CURLOPT_PROXY, route.http.proxy.c_str());  // Even if empty, so that the environment names none.
  set(CURLOPT_NOPROXY, "");
  set(CURLOPT_USERAGENT, "tarry/" TARRY_VERSION);
  set(CURLOPT_HTTPHEADER, headers_.get());
  set(CURLOPT_POSTFIELDSIZE_LARGE, curl_off_t{body ? std::ssize(*body) : 0});
  set(CURLOPT_POSTFIELDS, body ? body->data() : "");
  set(CURLOPT_TIMEOUT_MS, long{std::chrono::ceil<std::chrono::milliseconds>(route.timeout).count()});
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_WRITEFUNCTION, &Transfer::keep_start);
  set(CURLOPT_WRITEDATA, &answer_);
  set(CURLOPT_ERRORBUFFER, error_.data());
  if (!route.tls.ca.empty()) {
    set(CURLOPT_CAINFO, route.tls.ca.c_str());
    set(CURLOPT_CAPATH, nullptr);
  }
  if (!route.tls.certificate.empty()) {
    set(CURLOPT_SSLCERT, route.tls.certificate.c_str());
    set(CURLOPT_SSLKEY, route.tls.key.c_str());
  }
  if (curl_multi_add_handle(multi_, easy_.get()) != CURLM_OK) throw std::bad_alloc{};
}

std::size_t Transfer::keep_start(char* bytes, std::size_t /*one*/, std::size_t size, void* answer) {
  std::string& kept = *static_cast<std::string*>(answer);
  kept.append(bytes, std::min(size, answer_bytes_kept - kept.size()));
  return size;
}

core::SendResult Transfer::result(CURLcode code) const {
  long status = 0;
  curl_easy_getinfo(easy_.get(), CURLINFO_RESPONSE_CODE, &status);
  // Once there is a status it is the answer, even if the rest of the response never came.
  if (status < 200) {
    return {send_.id, core::SendOutcome::failed,
            error_.front() != '\0' ? error_.data() : curl_easy_strerror(code)};
  }
  core::SendResult result{send_.id, outcome_of(status)};
  if (result.outcome == core::SendOutcome::accepted) return result;

  curl_off_t seconds = 0;
  curl_easy_getinfo(easy_.get(), CURLINFO_RETRY_AFTER, &seconds);
  // A date has been counted from the start of the present second, so this is never too soon.
  result.retry_after = std::clamp(std::chrono::seconds{seconds}, {}, longest_retry_after);
  result.reason =
      fmt::format("HTTP {}{}{}{}", status, status / 100 == 3 ? " (redirects are not followed)" : "",
                  answer_.empty() ? "" : ": ", answer_);
  return result;
}

}  // namespace tarry::sinks::http
