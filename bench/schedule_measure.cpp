#include <thread>

#include "bench/contender.hpp"
#include "bench/measures.hpp"

namespace tarry::bench {

using namespace std::chrono_literals;

// Five million schedules with ids are pending for a month. Scattered among them in the store are others,
// which fall due at 2,000 a second once the instance has been killed and has recovered.
void measure_schedules(const Options& options, Figures& figures) {
  constexpr std::int64_t pending = 5'000'000;
  constexpr std::int64_t falling_due = 100'000;
  constexpr std::int64_t one_in = 1 + (pending / falling_due);
  constexpr Duration time_for_both = 220s;

  Contender tarry{options.brokers, "tarry-schedule", 0s};
  Course& course = tarry.course;
  const auto schedule = [](Record& record, std::int64_t index, Timestamp due) {
    record.headers = {{"tarry-due", std::to_string(due.time_since_epoch().count())},
                      {"tarry-id", "order-" + std::to_string(index)}};
    return due;
  };
  const Timestamp start = wall_time();
  const auto first_due = std::chrono::ceil<Timestamp::duration>(start + time_for_both);
  const auto falls_due = [](std::int64_t index) { return index % one_in == 0; };
  course.write({.records = pending + falling_due,
                .schedule =
                    [&](std::int64_t index, Record& record) {
                      return schedule(record, index,
                                      falls_due(index) ? first_due + (index / one_in / 2 * 1ms)
                                                       : start + (30 * 24h) + (index * 7919 % pending * 1ms));
                    },
                .counts = falls_due});
  tarry.await([&] { return course.is_committed(); });
  figures.add("schedules", "stored_per_s", pending / Seconds{wall_time() - start}.count());
  figures.add("schedules", "bytes_each", tarry.peak_bytes() / pending);

  // One for each key, and so for each partition, that is due at once.
  constexpr std::int64_t probes = 1000;
  const Timestamp killed = wall_time();
  tarry.restart();
  course.write({.records = probes, .schedule = [&](std::int64_t index, Record& record) {
                  return schedule(record, -1 - index, killed);
                }});
  tarry.await([&] { return course.arrivals() >= probes; });
  figures.add("schedules", "recovery_s", Seconds{wall_time() - killed}.count());

  if (wall_time() > first_due)
    throw std::runtime_error{"the schedules fell due before the recovery was over"};
  std::this_thread::sleep_until(first_due + (falling_due / 2 * 1ms));
  tarry.await([&] { return course.has_arrived(); });
  figures.add("schedules", "bytes_each_after_recovery", tarry.peak_bytes() / pending);
  const Outcome outcome = course.collect(true, first_due);
  figures.add("schedules", "p50_late_ms", outcome.late_ms(0.5));
  figures.add("schedules", "p99_late_ms", outcome.late_ms(0.99));
  figures.add("schedules", "most_late_ms", outcome.late_ms(1));
}

}  // namespace tarry::bench
