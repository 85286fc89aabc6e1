#include "engine/sinks/http/transfer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/sinks/http/request.hpp"
#include "engine/sinks/http/status.hpp"

namespace tarry::sinks::http {
namespace {

constexpr std::size_t max_response_bytes_kept = 200;
// Without a limit, a Retry-After date from a server with a wrong clock could hold up a key for years.
constexpr std::chrono::seconds max_retry_after = std::chrono::hours{1};

}  // namespace

ConnectionPool make_connection_pool() {
  ConnectionPool pool{curl_share_init(), curl_share_cleanup};
  if (!pool) throw std::bad_alloc{};
  curl_share_setopt(pool.get(), CURLSHOPT_SHARE, CURL_LOCK_DATA_CONNECT);
  return pool;
}

Transfer::Transfer(CURLM* multi, ConnectionPool connections, const Route& route, const UrlBuilder& urls,
                   core::Send send)
    : multi_{multi}, route_{&route}, connections_{std::move(connections)}, send_{std::move(send)} {
  for (const std::string& line : header_lines(route, send_)) {
    headers_.reset(curl_slist_append(headers_.release(), line.c_str()));
    if (!headers_) throw std::bad_alloc{};
  }
  const BytesView body = send_.record->value();
  set(CURLOPT_URL, urls.build(send_).c_str());
  set(CURLOPT_SHARE, connections_.get());
  // These two are set even when empty, so that libcurl ignores the proxy settings in the environment.
  set(CURLOPT_PROXY, route.http.proxy.c_str());
  set(CURLOPT_NOPROXY, "");
  set(CURLOPT_USERAGENT, "tarry/" TARRY_VERSION);
  set(CURLOPT_HTTPHEADER, headers_.get());
  set(CURLOPT_POSTFIELDSIZE_LARGE, curl_off_t{body ? std::ssize(*body) : 0});
  set(CURLOPT_POSTFIELDS, body ? body->data() : "");
  set(CURLOPT_TIMEOUT_MS, long{std::chrono::ceil<std::chrono::milliseconds>(route.timeout).count()});
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_WRITEFUNCTION, &Transfer::on_response_data);
  set(CURLOPT_WRITEDATA, &response_start_);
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

std::size_t Transfer::on_response_data(char* bytes, std::size_t /*item_size*/, std::size_t size,
                                       void* response_start) {
  std::string& kept = *static_cast<std::string*>(response_start);
  kept.append(bytes, std::min(size, max_response_bytes_kept - kept.size()));
  return size;
}

core::SendResult Transfer::result(CURLcode code) const {
  long status = 0;
  curl_easy_getinfo(easy_.get(), CURLINFO_RESPONSE_CODE, &status);
  // A final status decides the result, even if the rest of the response never arrived.
  if (status < 200) {
    return {send_.id, core::SendOutcome::failed,
            error_.front() != '\0' ? error_.data() : curl_easy_strerror(code)};
  }
  if (std::ranges::count(route_->http.success, status) > 0) return {send_.id, core::SendOutcome::accepted};
  curl_header* retry_after = nullptr;
  const bool has_retry_after =
      curl_easy_header(easy_.get(), "Retry-After", 0, CURLH_HEADER, -1, &retry_after) == CURLHE_OK;
  core::SendResult result{send_.id, outcome_of(status, has_retry_after)};
  if (result.outcome == core::SendOutcome::accepted) return result;

  curl_off_t seconds = 0;
  curl_easy_getinfo(easy_.get(), CURLINFO_RETRY_AFTER, &seconds);
  // libcurl converts a date by counting from the start of the current second, so the wait is never too short.
  result.retry_after = std::clamp(std::chrono::seconds{seconds}, {}, max_retry_after);
  result.reason =
      fmt::format("HTTP {}{}{}{}", status, status / 100 == 3 ? " (redirects are not followed)" : "",
                  response_start_.empty() ? "" : ": ", response_start_);
  return result;
}

}  // namespace tarry::sinks::http
