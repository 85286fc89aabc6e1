#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "props/checks/verdict.hpp"
#include "sim/base/random.hpp"

namespace tarry::sim {

enum class Verdict : std::uint8_t { pass, fail, error };

/// Ascending in how much they matter when several runs end in one.
enum class ExitCode : std::uint8_t { passed = 0, failed = 1, bad_input = 2, harness_error = 3 };

struct Result {
  std::string scenario{};
  Seed seed{};
  Verdict verdict = Verdict::error;
  std::string digest{};
  std::string librdkafka{};
  double virtual_s = 0;
  double wall_s = 0;
  double recovery_s = 0;
  props::RunStats stats{};
  std::vector<props::Violation> violations{};
  std::vector<std::string> missing_violations{};  ///< Expected, and did not happen.
  std::vector<std::string> ineffective_faults{};
  std::string error{};                            ///< Why it could not be judged.
  bool bad_input = false;                         ///< The error is the scenario's, not the harness's.
  bool differs = false;                           ///< The error is that a second run was not the same.
  std::map<std::string, std::uint64_t> probes{};  ///< How often the engine met each rare situation.
  std::string warning{};
  std::string out{};
  bool live = false;

  [[nodiscard]] ExitCode exit_code() const;
};

/// One line, as `run --json` prints it.
std::string to_json(const Result& result);
Result result_from_json(std::string_view line);

}  // namespace tarry::sim
