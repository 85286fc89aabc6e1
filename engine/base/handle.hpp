#pragma once

#include <memory>

namespace tarry {

template <auto destroy>
struct Destroyer {
  void operator()(auto* handle) const { destroy(handle); }
};

/// Owns an object of a C library.
template <typename T, auto destroy>
using Handle = std::unique_ptr<T, Destroyer<destroy>>;

}  // namespace tarry
