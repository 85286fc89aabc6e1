#pragma once

#include <stdexcept>

#include "engine/base/record.hpp"

namespace tarry::sinks {

/// The target's protocol cannot carry this record, for example because its headers are too large. No retry
/// can help, so the sink reports a permanent refusal.
class EncodingError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline void require_intact_headers(const Record& record) {
  if (record.has_damaged_headers) throw EncodingError{"its headers cannot be parsed"};
}

}  // namespace tarry::sinks
