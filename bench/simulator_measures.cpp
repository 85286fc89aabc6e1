#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <thread>

#include "bench/measures.hpp"
#include "bench/timing.hpp"
#include "sim/base/child_process.hpp"
#include "sim/base/memory_file.hpp"

namespace tarry::bench {
namespace {

struct SimulatorUsage {
  double wall_s;
  double virtual_s;  ///< The virtual time of the first run.
  double peak_bytes;
  double cpu_s;
};

/// Runs tarry-sim on a scenario file.
/// The wall time covers the whole command, including its startup and its checks.
SimulatorUsage simulate(const std::string& file, int seeds = 1, int jobs = 1) {
  const sim::MemoryFile output;
  const auto start = std::chrono::steady_clock::now();
  sim::ChildProcess child{{"build/bin/tarry-sim", "run", file, "--json", "--seeds", std::to_string(seeds),
                           "--jobs", std::to_string(jobs)},
                          output.descriptor()};
  while (!child.outcome()) std::this_thread::sleep_for(std::chrono::milliseconds{2});
  const Seconds took = std::chrono::steady_clock::now() - start;
  const std::string text = output.text();
  if (child.outcome() != 0) throw std::runtime_error{fmt::format("{} fails: {}", file, text)};
  const std::size_t begin = text.find('{');
  const auto result = nlohmann::json::parse(text.substr(begin, text.find('\n', begin) - begin));
  return {took.count(), result.at("virtual_s"), static_cast<double>(child.peak_bytes()), child.cpu_s()};
}

}  // namespace

void measure_simulator(const Options& options, Results& results) {
  const int seeds = options.quick ? 30 : 100;
  for (int round = 0; round < rounds; ++round) {
    const SimulatorUsage day = simulate("scenarios/core/day-long-delay.toml");
    results.add("simulator", "times_real_time", day.virtual_s / day.wall_s);
    for (const int jobs : {1, 2}) {
      results.add("simulated_crashes_per_s", jobs == 1 ? "one_core" : "two_cores",
                  seeds / simulate("scenarios/core/crash.toml", seeds, jobs).wall_s);
    }
    for (const char* records : {"100000", "1000000"}) {
      const SimulatorUsage run = simulate(fmt::format("bench/scenarios/{}-records.toml", records));
      results.add("simulated_records_s", records, run.wall_s);
      results.add("simulated_records_mb", records, run.peak_bytes / 1e6);
    }
  }
}

void measure_services(const Options& /*options*/, Results& results) {
  for (int round = 0; round < rounds; ++round) {
    for (const char* service : {"python", "go", "java", "spring-boot"})
      results.add("service_cpu_s", service,
                  simulate(fmt::format("bench/scenarios/{}-service.toml", service)).cpu_s);
  }
}

}  // namespace tarry::bench
