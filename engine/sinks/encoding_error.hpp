#pragma once

#include <stdexcept>

namespace tarry::sinks {

/// The target's protocol cannot carry this record, for example because its headers are too large. No retry
/// can help, so the sink reports a permanent refusal.
class EncodingError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace tarry::sinks
