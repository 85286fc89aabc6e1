#pragma once

#include <stdexcept>

namespace tarry::sim {

/// Thrown when the simulator's own machinery fails, as opposed to the subject under test. The run cannot be
/// judged, and its verdict is `error`.
class HarnessError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace tarry::sim
