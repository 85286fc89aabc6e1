#pragma once

#include <map>
#include <string>
#include <vector>

#include "tarry/config.hpp"

namespace tarry::bench {

struct Options {
  std::string brokers;
  bool quick = false;
  bool alone = false;  ///< Without the peers.
};

struct Figures {
  /// Each run's, by measure and then by contender or case.
  std::map<std::string, std::map<std::string, std::vector<double>>> runs{};
  /// Each contender's lateness in all its runs, ascending.
  std::map<std::string, std::vector<Duration>> lateness{};

  bool warming = false;

  /// Also shows it on standard error, unless it is only warming.
  void add(const std::string& measure, const std::string& of, double value);
};

inline constexpr int rounds = 3;

// Each throws std::runtime_error if a contender ends, or a run of Tarry fails a check.
void measure_drain(const Options& options, Figures& figures);
void measure_lateness(const Options& options, Figures& figures);
void measure_memory(const Options& options, Figures& figures);
void measure_handlers(const Options& options, Figures& figures);
void measure_schedules(const Options& options, Figures& figures);
void measure_simulator(const Options& options, Figures& figures);

}  // namespace tarry::bench
