#pragma once

#include <curl/curl.h>

#include <array>
#include <string>

#include "engine/base/handle.hpp"
#include "engine/core/dispatch/send.hpp"
#include "engine/sinks/http/url.hpp"

namespace tarry::sinks::http {

/// Connections that requests share. They are closed when the last request that uses the pool has ended.
using ConnectionPool = std::shared_ptr<CURLSH>;
ConnectionPool make_connection_pool();

/// The POST request for one send. The constructor adds the request to a libcurl multi handle. The destructor
/// removes it, which aborts it if it is unfinished. Use it only on the thread that drives that handle.
class Transfer {
 public:
  /// `multi` and `route` must outlive the transfer. Throws EncodingError if no request can carry the record.
  Transfer(CURLM* multi, ConnectionPool connections, const Route& route, const UrlBuilder& urls,
           core::Send send);
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer() { curl_multi_remove_handle(multi_, easy_.get()); }

  [[nodiscard]] CURL* handle() const { return easy_.get(); }
  [[nodiscard]] const ConnectionPool& connections() const { return connections_; }

  /// The result of the send. Call it once libcurl has reported that the transfer ended with `code`.
  [[nodiscard]] core::SendResult result(CURLcode code) const;

 private:
  static std::size_t on_response_data(char* bytes, std::size_t item_size, std::size_t size,
                                      void* response_start);
  void set(CURLoption option, auto value) { curl_easy_setopt(easy_.get(), option, value); }

  CURLM* multi_;
  const Route* route_;
  ConnectionPool connections_;
  core::Send send_;
  Handle<curl_slist, curl_slist_free_all> headers_;
  std::string response_start_;  ///< The first bytes of the response's body, to explain a failure.
  std::array<char, CURL_ERROR_SIZE> error_{};
  Handle<CURL, curl_easy_cleanup> easy_{curl_easy_init()};
};

}  // namespace tarry::sinks::http
