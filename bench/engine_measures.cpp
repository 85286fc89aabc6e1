#include <algorithm>
#include <csignal>
#include <list>
#include <thread>

#include "bench/contender.hpp"
#include "bench/measures.hpp"

namespace tarry::bench {
namespace {

using namespace std::chrono_literals;

constexpr Duration delay = 1s;

/// All stay up, so that a JVM is warm for every round. The first round only warms.
void take_turns(const Options& options, const std::vector<std::string>& names, Goal goal, Figures& figures,
                const std::function<void(Contender&, Figures&)>& run) {
  std::list<Contender> contenders;
  for (const std::string& name : names) {
    if (!options.alone || name.starts_with("tarry"))
      contenders.emplace_back(options.brokers, name, delay, goal);
  }
  for (Contender& contender : contenders) {
    contender.course.write({.records = 1000, .counts = [&](std::int64_t) { return contender.has_target(); }});
    contender.await([&] {
      return contender.has_target() ? contender.course.has_arrived() : contender.course.is_committed();
    });
    if (contender.has_target()) contender.course.collect(false);
  }
  Figures warm_up{.warming = true};
  for (int round = 0; round <= rounds; ++round) {
    for (Contender& contender : contenders) run(contender, round == 0 ? warm_up : figures);
  }
}

/// Returns when the contender was let loose on it.
Timestamp pile_up(Contender& contender, const Traffic& traffic, Duration until_due) {
  contender.signal(SIGSTOP);
  contender.course.write(traffic);
  std::this_thread::sleep_for(until_due);
  const Timestamp start = wall_time();
  contender.signal(SIGCONT);
  return start;
}

bool none(std::int64_t /*index*/) { return false; }

}  // namespace

void measure_drain(const Options& options, Figures& figures) {
  const std::int64_t records = options.quick ? 500'000 : 2'000'000;
  const auto run = [&](Contender& contender, Figures& into) {
    const Seconds cpu_before = contender.cpu_time();
    const Timestamp start = pile_up(contender, {records}, delay);
    contender.await([&] { return contender.course.has_arrived(); });
    const Outcome outcome = contender.course.collect(contender.is_tarry());
    const auto count = static_cast<double>(records);
    into.add("records_per_s", contender.name, count / Seconds{outcome.last_arrival - start}.count());
    into.add("cpu_s_per_million", contender.name, (contender.cpu_time() - cpu_before).count() * 1e6 / count);
  };
  take_turns(options, {"tarry", "tarry-exactly-once", "copy-loop", "pause-seek", "spring"}, Goal::throughput,
             figures, run);
}

void measure_lateness(const Options& options, Figures& figures) {
  const auto run = [&](Contender& contender, Figures& into) {
    contender.course.write({.records = options.quick ? 60'000 : 200'000, .rate = 10'000});
    std::this_thread::sleep_for(delay);
    contender.await([&] { return contender.course.has_arrived(); });
    const Outcome outcome = contender.course.collect(contender.is_tarry());
    into.add("p50_late_ms", contender.name, outcome.late_ms(0.5));
    into.add("p99_late_ms", contender.name, outcome.late_ms(0.99));
    std::vector<Duration>& all = into.lateness[contender.name];
    all.insert(all.end(), outcome.lateness.begin(), outcome.lateness.end());
    std::ranges::sort(all);
  };
  take_turns(options, {"tarry", "pause-seek", "spring"}, Goal::latency, figures, run);
}

void measure_handlers(const Options& options, Figures& figures) {
  const std::int64_t records = options.quick ? 120'000 : 500'000;
  const auto run = [&](Contender& contender, Figures& into) {
    const Timestamp start = pile_up(contender, {.records = records, .counts = none}, 0s);
    contender.await([&] { return contender.course.is_committed(); });
    into.add("calls_per_s", contender.name,
             static_cast<double>(records) / Seconds{wall_time() - start}.count());
  };
  take_turns(options, {"tarry-handler", "parallel-consumer"}, Goal::throughput, figures, run);
}

void measure_memory(const Options& options, Figures& figures) {
  Contender tarry{options.brokers, "tarry", 24h};
  tarry.stop();
  for (const auto& [name, records] : {std::pair{"1000000", 1'000'000}, std::pair{"10000000", 9'000'000}}) {
    tarry.course.write({.records = records, .counts = none});
    for (int round = 0; round < rounds; ++round) {
      tarry.restart();
      tarry.await([&] { return tarry.has_logged("took 12 partitions"); });
      std::this_thread::sleep_for(2s);
      figures.add("peak_mb_with_waiting", name, tarry.peak_bytes() / 1e6);
      tarry.stop();
    }
  }
}

}  // namespace tarry::bench
