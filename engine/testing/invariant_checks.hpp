#pragma once

#include <utility>

#include "engine/base/probe_hooks.hpp"

namespace tarry {

/// While an object of this class exists, each route state machine checks all its invariants after every
/// event.
class InvariantChecks {
 public:
  InvariantChecks() = default;
  InvariantChecks(const InvariantChecks&) = delete;
  InvariantChecks& operator=(const InvariantChecks&) = delete;
  ~InvariantChecks() { probe_hooks.check_invariants = were_on_; }

 private:
  bool were_on_ = std::exchange(probe_hooks.check_invariants, true);
};

}  // namespace tarry
