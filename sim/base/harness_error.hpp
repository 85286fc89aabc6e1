#pragma once

#include <stdexcept>

namespace tarry::sim {

/// The simulator itself is in trouble, so the run says nothing about its subject.
class HarnessError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace tarry::sim
