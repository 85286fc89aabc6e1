#pragma once

#include <rapidcheck.h>

#include <initializer_list>
#include <vector>

#include "sim/base/time.hpp"

// Short forms for use within rc::gen::exec. Their ranges do not depend on rapidcheck's size.
namespace tarry::sim::draw {

/// Both ends included.
inline int between(int least, int most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

inline bool percent(int chance) { return between(1, 100) <= chance; }

template <typename T>
const T& from(const std::vector<T>& options) {
  return options.at(static_cast<std::size_t>(between(0, static_cast<int>(options.size()) - 1)));
}

template <typename T>
T one_of(std::initializer_list<T> options) {
  return from(std::vector<T>{options});
}

/// In steps of a thousandth of `most`.
inline Duration up_to(Duration most) { return most * between(0, 1000) / 1000; }

}  // namespace tarry::sim::draw
