#pragma once

#include <map>
#include <string>
#include <vector>

#include "tarry/config.hpp"

// The benchmark's measures. A measure is one experiment, which `--only` can name.
// docs/performance.md describes them.
namespace tarry::bench {

struct Options {
  std::string brokers;
  bool quick = false;  ///< Use fewer records.
  bool alone = false;  ///< Measure only Tarry, without the baselines.
};

/// The numbers that the measures have produced.
struct Results {
  /// One value for each round, by quantity (such as "records_per_s") and then by candidate or case.
  std::map<std::string, std::map<std::string, std::vector<double>>> runs{};
  /// For each candidate, the lateness of every record in all rounds, in ascending order.
  std::map<std::string, std::vector<Duration>> lateness{};

  bool is_warm_up = false;  ///< These are the results of a warm-up round, and will be discarded.

  /// Stores one round's value. Except in a warm-up round, also prints the value to standard error.
  void add(const std::string& quantity, const std::string& name, double value);
};

/// How many times a measure is repeated. The report gives the median.
inline constexpr int rounds = 3;

// Each function throws std::runtime_error if a candidate's process ends, or if Tarry's deliveries fail a
// check.

/// Throughput and CPU time while a candidate drains a backlog that is already due.
void measure_drain(const Options& options, Results& results);
/// The same with records of 10 kB, with one hot key, and with 200 partitions.
void measure_shapes(const Options& options, Results& results);
/// Lateness at a steady 10,000 records a second.
void measure_lateness(const Options& options, Results& results);
/// Tarry's peak memory while one million records wait in the source, and then ten million.
void measure_memory(const Options& options, Results& results);
/// The calls a second to a handler that takes 2 ms, in key order.
void measure_handlers(const Options& options, Results& results);
/// The CPU time, descriptors, threads and memory of 10 routes and of 100, idle and busy.
void measure_routes(const Options& options, Results& results);
/// The time to restore five million schedules, beside the time that it takes only to read their store.
void measure_restore(const Options& options, Results& results);
/// Memory, recovery time and lateness of a schedule route with five million pending schedules.
void measure_schedules(const Options& options, Results& results);
/// The speed and the memory of tarry-sim.
void measure_simulator(const Options& options, Results& results);
/// The CPU time that tarry-sim takes for ten minutes of a service in each language.
void measure_services(const Options& options, Results& results);

}  // namespace tarry::bench
