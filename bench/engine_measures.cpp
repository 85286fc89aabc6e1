// The measures of fixed-delay routes and of handlers.

#include <algorithm>
#include <csignal>
#include <list>
#include <thread>

#include "bench/candidate.hpp"
#include "bench/measures.hpp"

namespace tarry::bench {
namespace {

using namespace std::chrono_literals;

constexpr Duration delay = 1s;

/// Starts the named candidates, and calls `run` for each in turn in every round. The candidates keep running
/// between rounds, so that a JVM stays warm. An extra first round is only a warm-up.
void run_rounds(const Options& options, const std::vector<std::string>& names, Tuning tuning,
                Results& results, const std::function<void(Candidate&, Results&)>& run, Shape shape = {}) {
  std::list<Candidate> candidates;
  for (const std::string& name : names) {
    if (!options.alone || name.starts_with("tarry"))
      candidates.emplace_back(options.brokers, name, delay, tuning, 1, shape);
  }
  // A few records first, to wait until each candidate has joined its group and is working.
  for (Candidate& candidate : candidates) {
    candidate.topics.write(
        {.records = 1000, .is_expected = [&](std::int64_t) { return candidate.has_target(); }});
    candidate.wait_until([&] {
      return candidate.has_target() ? candidate.topics.all_arrived() : candidate.topics.all_committed();
    });
    if (candidate.has_target()) candidate.topics.collect(false);
  }
  Results warm_up{.is_warm_up = true};
  for (int round = 0; round <= rounds; ++round) {
    for (Candidate& candidate : candidates) run(candidate, round == 0 ? warm_up : results);
  }
}

/// Freezes the candidate, writes the traffic, waits for `until_due`, and resumes the candidate. Returns the
/// time at which the candidate was resumed.
Timestamp build_backlog(Candidate& candidate, const Traffic& traffic, Duration until_due) {
  candidate.signal(SIGSTOP);
  candidate.topics.write(traffic);
  std::this_thread::sleep_for(until_due);
  const Timestamp start = wall_time();
  candidate.signal(SIGCONT);
  return start;
}

bool expect_none(std::int64_t /*index*/) { return false; }

/// `suffix` is added to the name of each quantity.
void drain(const Options& options, const std::vector<std::string>& names, Shape shape, std::int64_t records,
           const std::string& suffix, Results& results) {
  const auto run = [&](Candidate& candidate, Results& into) {
    const Seconds cpu_before = candidate.cpu_time();
    const Timestamp start = build_backlog(candidate, {records}, delay);
    candidate.wait_until([&] { return candidate.topics.all_arrived(); });
    const Arrivals arrivals = candidate.topics.collect(candidate.is_tarry());
    const auto count = static_cast<double>(records);
    into.add("records_per_s" + suffix, candidate.name,
             count / Seconds{arrivals.last_arrival - start}.count());
    into.add("cpu_s_per_million" + suffix, candidate.name,
             (candidate.cpu_time() - cpu_before).count() * 1e6 / count);
  };
  run_rounds(options, names, Tuning::throughput, results, run, shape);
}

}  // namespace

void measure_drain(const Options& options, Results& results) {
  drain(options, {"tarry", "tarry-exactly-once", "copy-loop", "acknowledged-loop", "pause-seek", "spring"},
        {}, options.quick ? 500'000 : 2'000'000, "", results);
}

void measure_shapes(const Options& options, Results& results) {
  const std::vector<std::string> names{"tarry", "copy-loop", "pause-seek"};
  const std::int64_t records = options.quick ? 300'000 : 2'000'000;
  drain(options, names, {.value_bytes = 10'000}, records / 20, "_10kB", results);
  drain(options, names, {.keys = 1}, records, "_hot_key", results);
  drain(options, names, {.partitions = 200}, records, "_200_partitions", results);
}

void measure_lateness(const Options& options, Results& results) {
  const auto run = [&](Candidate& candidate, Results& into) {
    candidate.topics.write({.records = options.quick ? 60'000 : 200'000, .rate = 10'000});
    std::this_thread::sleep_for(delay);
    candidate.wait_until([&] { return candidate.topics.all_arrived(); });
    const Arrivals arrivals = candidate.topics.collect(candidate.is_tarry());
    into.add("p50_late_ms", candidate.name, arrivals.late_ms(0.5));
    into.add("p99_late_ms", candidate.name, arrivals.late_ms(0.99));
    std::vector<Duration>& all = into.lateness[candidate.name];
    all.insert(all.end(), arrivals.lateness.begin(), arrivals.lateness.end());
    std::ranges::sort(all);
  };
  run_rounds(options, {"tarry", "pause-seek", "spring"}, Tuning::latency, results, run);
}

void measure_handlers(const Options& options, Results& results) {
  const std::int64_t records = options.quick ? 120'000 : 500'000;
  const auto run = [&](Candidate& candidate, Results& into) {
    const Timestamp start = build_backlog(candidate, {.records = records, .is_expected = expect_none}, 0s);
    candidate.wait_until([&] { return candidate.topics.all_committed(); });
    into.add("calls_per_s", candidate.name,
             static_cast<double>(records) / Seconds{wall_time() - start}.count());
  };
  run_rounds(options, {"tarry-handler", "parallel-consumer"}, Tuning::throughput, results, run);
}

void measure_memory(const Options& options, Results& results) {
  Candidate tarry{options.brokers, "tarry", 24h};
  tarry.stop();
  for (const auto& [name, records] : {std::pair{"1000000", 1'000'000}, std::pair{"10000000", 9'000'000}}) {
    tarry.topics.write({.records = records, .is_expected = expect_none});
    for (int round = 0; round < rounds; ++round) {
      tarry.restart();
      tarry.wait_until([&] { return tarry.has_logged("took 12 partitions"); });
      std::this_thread::sleep_for(2s);
      results.add("peak_mb_with_waiting", name, tarry.peak_bytes() / 1e6);
      tarry.stop();
    }
  }
}

void measure_routes(const Options& options, Results& results) {
  constexpr Seconds length = 5s;
  constexpr double rate = 20;
  for (const int routes : {10, 100}) {
    Candidate tarry{options.brokers, "tarry", delay, Tuning::throughput, routes};
    std::int64_t owed = 0;
    const auto forward = [&](std::int64_t records) {
      tarry.topics.write({.records = records, .rate = rate, .is_expected = expect_none});
      owed += records * routes;
      tarry.wait_until([&] { return tarry.topics.arrival_count() >= owed; });
    };
    const auto measure_cpu = [&](const char* quantity, const std::function<void()>& during) {
      for (int round = 0; round < rounds; ++round) {
        const Timestamp start = wall_time();
        const Seconds before = tarry.cpu_time();
        during();
        results.add(quantity, std::to_string(routes),
                    100 * (tarry.cpu_time() - before) / (wall_time() - start));
      }
    };
    forward(20);
    measure_cpu("routes_idle_cpu_percent", [&] { std::this_thread::sleep_for(length); });
    measure_cpu("routes_busy_cpu_percent",
                [&] { forward(static_cast<std::int64_t>(rate * length.count())); });
    results.add("routes_descriptors", std::to_string(routes), tarry.descriptors());
    results.add("routes_threads", std::to_string(routes), tarry.threads());
    results.add("routes_peak_mb", std::to_string(routes), tarry.peak_bytes() / 1e6);
  }
}

}  // namespace tarry::bench
