#pragma once

#include <memory>

namespace tarry {

/// A deleter for std::unique_ptr that calls the function `destroy`.
template <auto destroy>
struct HandleDeleter {
  void operator()(auto* handle) const { destroy(handle); }
};

/// Owns an object from a C library, and frees it with that library's function. For example:
/// `Handle<CURL, curl_easy_cleanup>`.
template <typename T, auto destroy>
using Handle = std::unique_ptr<T, HandleDeleter<destroy>>;

}  // namespace tarry
