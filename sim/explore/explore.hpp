#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/explore/failure.hpp"
#include "sim/run/shard.hpp"

// Exploration: generates scenarios and runs them, in search of one that violates a check.
namespace tarry::sim {

struct ExploreOptions {
  Seed first_seed{1};                    ///< Run number n, counted from 0, has the seed `first_seed + n`.
  std::optional<std::uint64_t> runs{};   ///< The number of runs in all shards together.
  std::optional<Duration> time_limit{};  ///< No run is started after this much real time.
  Shard shard{};
  std::size_t jobs = 1;  ///< The number of runs at once.
  std::string subject{engine_subject};
  std::vector<std::string> checks{};  ///< The checks to apply. Empty means all that have a bound.
  /// Replaces the calculated bound on lateness. That bound follows from the engine's design, so without this
  /// one another subject is not held to `late`.
  std::optional<Duration> late{};
  std::optional<Config> config{};  ///< If set, every scenario has this engine configuration.
  /// If set, only the faults vary. This scenario then takes the place of the four members above.
  std::optional<Scenario> base{};
  std::vector<std::string> fault_kinds{};  ///< If not empty, only these are drawn.
  bool keep_going = false;                 ///< Do not stop at the first failing run.
  bool guided = true;                      ///< Otherwise each scenario depends on its seed alone.
  std::filesystem::path corpus{};  ///< An existing folder for guided search to read and add to, or empty.
  std::filesystem::path out{};     ///< An existing folder, in which failing scenarios are saved.
};

struct ExploreReport {
  std::uint64_t runs = 0;
  std::uint64_t repeated_runs = 0;  ///< How many of the runs were made twice, to test determinism.
  std::vector<std::uint64_t> failed_seeds;
  double virtual_s = 0;                 ///< The virtual time of all runs together, in seconds.
  std::vector<double> checked;          ///< `RunStats::checked` of each run.
  std::vector<Failure> failures;        ///< The first failure of each check.
  std::vector<Failure> later_failures;  ///< The others.
  bool is_guided = false;
  std::size_t corpus_size = 0;  ///< The scenarios that guided search has kept, with those that it loaded.
  std::size_t situations = 0;   ///< How many different ones those scenarios reached.
  std::vector<std::string> warnings;
  std::map<std::string, std::uint64_t> probes;  ///< For each probe, the number of runs that reached it.
  std::map<std::string, std::uint64_t> faults;  ///< For each kind of fault, how many were drawn.
};

/// Runs generated scenarios, each in a forked process, until a limit in `options` is reached, a run fails
/// or the process is interrupted.
/// Each of the report's failures is saved as soon as it is found, and is not shrunk. `on_progress` is called
/// after every run. Throws ConfigError if a run refuses its scenario, which a bad `options.config` can cause.
ExploreReport explore(const ExploreOptions& options,
                      const std::function<void(const ExploreReport&)>& on_progress);

}  // namespace tarry::sim
