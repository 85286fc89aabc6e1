#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "sim/run/result.hpp"

namespace tarry::sim {

/// What `explore` and `shrink` have in common.
struct ShrinkOptions {
  std::optional<std::uint64_t> seed;
  std::size_t jobs = 1;
  std::string subject;
  std::string out = "out";
  std::string shrink_for = "30s";
};

struct ExploreFlags {
  std::string time_limit;
  std::optional<std::uint64_t> runs;
  std::string shard = "1/1";
  std::string config;
  bool keep_going = false;
  bool json = false;
};

/// Both throw ConfigError.
ExitCode explore_command(const ExploreFlags& options, const ShrinkOptions& common);
ExitCode shrink_command(const std::string& file, const ShrinkOptions& options);

}  // namespace tarry::sim
