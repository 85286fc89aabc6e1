#pragma once

#include <memory>
#include <optional>
#include <utility>

#include "sim/runtime/simulation.hpp"

namespace tarry::sim {

/// A value that one fiber waits for, and that any code may set. Copies share the value.
template <typename T>
class Promise {
 public:
  Promise() = default;
  /// A promise that is kept already.
  Promise(T value) { state_->value = std::move(value); }

  void set(T value) {
    state_->value = std::move(value);
    Simulation::current().scheduler().wake_all(state_->waiters);
  }

  /// Blocks the running fiber until the value is set, and takes the value.
  T get() {
    std::optional<T>& value = state_->value;
    while (!value) Simulation::current().scheduler().wait(state_->waiters);
    return std::move(*value);
  }

 private:
  struct State {
    std::optional<T> value;
    WaitQueue waiters;
  };

  std::shared_ptr<State> state_ = std::make_shared<State>();
};

}  // namespace tarry::sim
