#pragma once

#include <amqp.h>

#include <string>
#include <utility>

#include "tarry/config.hpp"

namespace tarry::sinks::amqp {

/// A parsed amqp:// or amqps:// URL. The inherited fields, such as `host`, point into this object, so it
/// cannot be copied.
class Url : public amqp_connection_info {
 public:
  /// Throws ConfigError. Its message does not quote the URL, which may hold a password.
  explicit Url(std::string text) : amqp_connection_info{}, text_{std::move(text)} {
    if (text_.find('\0') != std::string::npos || amqp_parse_url(text_.data(), this) != AMQP_STATUS_OK) {
      throw ConfigError{
          "`to` is not a URL of the form amqp://user:password@host:port/vhost, with any of : / @ ? # % "
          "within a part percent-encoded"};
    }
  }
  Url(const Url&) = delete;
  Url& operator=(const Url&) = delete;
  ~Url() = default;

 private:
  std::string text_;
};

}  // namespace tarry::sinks::amqp
