#pragma once

#include <string>

#include "engine/sinks/name_template.hpp"

namespace tarry::sinks::http {

/// Makes the URL of each record's request from the route's `to` and `http.path`.
class UrlBuilder {
 public:
  /// Throws ConfigError if the path is invalid.
  explicit UrlBuilder(const Route& route);

  /// What the record supplies is percent-encoded. Throws EncodingError if it would still change the path's
  /// structure, by making a segment empty, "." or "..". No encoding of those is safe.
  [[nodiscard]] std::string build(const core::Send& send) const;

 private:
  NameTemplate path_;
  std::string base_;              ///< The part of `to` that goes before the path.
  std::string query_;             ///< That of `to`, with its "?".
  std::size_t special_segments_;  ///< How many of the path's own segments are empty, "." or "..".
};

}  // namespace tarry::sinks::http
