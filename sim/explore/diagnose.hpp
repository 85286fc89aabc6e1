#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "sim/explore/failure.hpp"

namespace tarry::sim {

struct DiagnoseOptions {
  std::size_t jobs = 1;
  Duration time_limit{};  ///< For shrinking one failure, and again for finding its root cause.
  std::function<void(const Failure&)> on_start{};
};

/// Turns failures into one for each cause, with a count. Each is saved, shrunk and explained, and gets a
/// report in a folder beside its file.
///
/// A *cause* is a check and the kinds of fault that are needed to break it. A failure of that check whose
/// scenario has all those kinds is counted without being shrunk. After an interruption the remaining failures
/// are only saved and counted.
std::vector<Failure> diagnose(std::vector<Failure> failures, const DiagnoseOptions& options);

}  // namespace tarry::sim
