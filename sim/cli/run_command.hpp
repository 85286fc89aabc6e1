#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/run/live_run.hpp"

namespace tarry::sim {

struct RunOptions {
  std::vector<std::string> paths;
  std::optional<std::uint64_t> seed;
  std::uint64_t seeds = 1;
  std::size_t jobs = 1;
  std::string subject;
  bool twice = false;
  bool verbose = false;
  std::string out;
  bool no_plots = false;
  bool json = false;
  std::string junit;
  LiveOptions live;
};

/// `tarry-sim run`. Throws ConfigError before anything runs, if any file is bad.
ExitCode run_command(const RunOptions& options);

}  // namespace tarry::sim
