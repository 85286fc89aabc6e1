#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/explore/failure.hpp"

namespace tarry::sim {

struct ExploreOptions {
  Seed first_seed{1};
  std::optional<std::uint64_t> runs{};  ///< Of all shards together.
  std::optional<Duration> time_limit{};
  std::uint64_t shard = 0;  ///< It takes the runs whose number, from 0, leaves this remainder.
  std::uint64_t shards = 1;
  std::size_t jobs = 1;
  std::string subject = "tarry";
  std::optional<Config> config{};
  bool keep_going = false;
  std::filesystem::path out{};
};

struct ExploreReport {
  std::uint64_t runs = 0;
  std::uint64_t repeated = 0;  ///< Run twice, to check determinism.
  std::vector<std::uint64_t> failed_seeds;
  double virtual_s = 0;
  std::vector<Failure> failures;                ///< The first for each check.
  std::map<std::string, std::uint64_t> probes;  ///< In how many runs each was reached.
};

/// Runs generated scenarios until the plan is done or, unless `keep_going`, one fails. Each failure is saved
/// when it is found, unshrunk. `on_progress` is called after every run.
ExploreReport hunt(const ExploreOptions& plan, const std::function<void(const ExploreReport&)>& on_progress);

}  // namespace tarry::sim
