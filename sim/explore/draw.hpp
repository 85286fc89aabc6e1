#pragma once

#include <rapidcheck.h>

#include <algorithm>
#include <initializer_list>
#include <utility>
#include <vector>

#include "sim/base/random.hpp"

// Random choices for the scenario generator. Call them only inside `with_seed` or `rc::gen::exec`, which
// supply the randomness. Their ranges do not depend on rapidcheck's size parameter.
//
// Adding, removing or reordering a draw changes the scenario that each seed generates, and so invalidates
// the seeds that are recorded for the mutants.
namespace tarry::sim::draw {

/// Calls a function that draws, and returns its result.
auto with_seed(Seed seed, const auto& function) {
  return rc::gen::exec(function)(rc::Random{static_cast<std::uint64_t>(seed)}).value();
}

/// A number from `min` to `max`, both included.
inline int between(int min, int max) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(min, max + 1));
}

/// While it lives, no chance that is given to `percent` counts as less than `least` percent. Options that are
/// each rare then come together.
class LeastChance {
 public:
  explicit LeastChance(int least) : previous_{std::exchange(current_, least)} {}
  LeastChance(const LeastChance&) = delete;
  LeastChance& operator=(const LeastChance&) = delete;
  ~LeastChance() { current_ = previous_; }

  static int current() { return current_; }

 private:
  static inline int current_ = 0;
  int previous_;
};

/// True with a probability of `chance` percent.
inline bool percent(int chance) { return between(1, 100) <= std::max(chance, LeastChance::current()); }

template <typename T>
const T& element_of(const std::vector<T>& options) {
  return options.at(static_cast<std::size_t>(between(0, static_cast<int>(options.size()) - 1)));
}

/// To make an option more likely, list it several times.
template <typename T>
T one_of(std::initializer_list<T> options) {
  return element_of(std::vector<T>{options});
}

/// A duration from zero to `max`, in steps of a thousandth of `max`.
inline Duration up_to(Duration max) { return max * between(0, 1000) / 1000; }

}  // namespace tarry::sim::draw
