#pragma once

#include <curl/curl.h>

#include <array>
#include <string>

#include "engine/base/handle.hpp"
#include "engine/core/dispatch/send.hpp"

namespace tarry::sinks::http {

/// One POST, under way in a multi handle for as long as it lives.
class Transfer {
 public:
  /// Throws EncodingError.
  Transfer(CURLM* multi, const Route& route, core::Send send);
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer() { curl_multi_remove_handle(multi_, easy_.get()); }

  [[nodiscard]] CURL* handle() const { return easy_.get(); }
  /// Once libcurl has ended it with this code.
  [[nodiscard]] core::SendResult result(CURLcode code) const;

 private:
  static std::size_t keep_start(char* bytes, std::size_t one, std::size_t size, void* answer);
  void set(CURLoption option, auto value) { curl_easy_setopt(easy_.get(), option, value); }

  CURLM* multi_;
  core::Send send_;
  Handle<curl_slist, curl_slist_free_all> headers_;
  std::string answer_;
  std::array<char, CURL_ERROR_SIZE> error_{};
  Handle<CURL, curl_easy_cleanup> easy_{curl_easy_init()};
};

}  // namespace tarry::sinks::http
