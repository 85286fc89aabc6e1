#pragma once

#include <span>
#include <string>

#include "sim/run/result.hpp"

namespace tarry::sim {

struct TestCase {
  std::string group;
  std::string name;
  double seconds = 0;
  Verdict verdict = Verdict::pass;
  std::string problems{};  ///< One on each line.
};

/// Returns a JUnit XML report.
///
/// The report is well-formed whatever text the results contain. A control character other than a line feed
/// becomes "?". Other text that XML cannot carry, such as a byte that is not UTF-8, becomes U+FFFD.
std::string to_junit(std::span<const TestCase> cases);

/// The same, with one test case for each run.
std::string to_junit(std::span<const Result> results);

}  // namespace tarry::sim
