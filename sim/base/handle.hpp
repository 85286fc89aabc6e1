#pragma once

#include <memory>

namespace tarry::sim {

template <auto function>
struct CallFunction {
  void operator()(auto* object) const { function(object); }
};

/// Owns an object of a C library, and passes it to `destroy` at the end.
template <typename T, auto destroy>
using Handle = std::unique_ptr<T, CallFunction<destroy>>;

}  // namespace tarry::sim
