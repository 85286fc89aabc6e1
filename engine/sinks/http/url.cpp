#include "engine/sinks/http/url.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "engine/sinks/encoding_error.hpp"
#include "engine/sinks/escape.hpp"

namespace tarry::sinks::http {
namespace {

// Most servers refuse a longer request line.
constexpr std::size_t max_path_bytes = 8000;

std::size_t count_special_segments(std::string_view path) {
  std::size_t count = 0;
  for (const auto segment : path.substr(0, path.find('?')) | std::views::split('/')) {
    if (std::string_view{".."}.starts_with(std::string_view{segment.begin(), segment.end()})) ++count;
  }
  return count;
}

}  // namespace

UrlBuilder::UrlBuilder(const Route& route)
    : path_{route.http.path, "path", route.from},
      base_{route.to},
      special_segments_{count_special_segments(path_.fill_with("x"))} {
  if (route.http.path.empty()) return;
  const std::string path = path_.fill_with("x");
  const auto needs_encoding = [](char c) { return c <= ' ' || c >= 0x7F || c == '#' || c == '\\'; };
  if (!path.starts_with('/') || std::ranges::any_of(path, needs_encoding))
    throw ConfigError{
        R"(path must begin with "/", and have spaces, "#", "\" and letters beyond ASCII percent-encoded)"};
  base_.erase(std::min(base_.find('#'), base_.size()));
  query_ = base_.substr(std::min(base_.find('?'), base_.size()));
  base_.resize(base_.size() - query_.size());
  if (base_.ends_with('/')) base_.pop_back();
  if (!query_.empty() && path.find('?') != std::string::npos) query_.front() = '&';
}

std::string UrlBuilder::build(const core::Send& send) const {
  const std::string path = path_.fill(send, url_encoded);
  if (count_special_segments(path) != special_segments_)
    throw EncodingError{R"(it would make a segment of the path empty, "." or "..")"};
  if (path.size() > max_path_bytes)
    throw EncodingError{
        fmt::format("its path would take {} bytes, and the limit is {}", path.size(), max_path_bytes)};
  return base_ + path + query_;
}

}  // namespace tarry::sinks::http
