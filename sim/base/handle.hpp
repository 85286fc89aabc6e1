#pragma once

#include <memory>

namespace tarry::sim {

/// A deleter that calls `function`.
template <auto function>
struct CallFunction {
  void operator()(auto* object) const { function(object); }
};

/// A unique_ptr for an object from a C library. It frees the object by calling `destroy`.
template <typename T, auto destroy>
using Handle = std::unique_ptr<T, CallFunction<destroy>>;

}  // namespace tarry::sim
