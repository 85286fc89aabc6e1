#include <thread>

#include "bench/candidate.hpp"
#include "bench/measures.hpp"

namespace tarry::bench {

using namespace std::chrono_literals;

// Five million schedules with ids stay pending for a month. Another 100,000 are scattered among them in the
// store. Those fall due at 2,000 a second, after the instance has been killed and has recovered.
void measure_schedules(const Options& options, Results& results) {
  constexpr std::int64_t pending = 5'000'000;
  constexpr std::int64_t falling_due = 100'000;
  constexpr std::int64_t one_in = 1 + (pending / falling_due);
  constexpr Duration time_to_store_and_recover = 220s;

  Candidate tarry{options.brokers, "tarry-schedule", 0s};
  BenchTopics& topics = tarry.topics;
  const auto schedule = [](Record& record, std::int64_t index, Timestamp due) {
    record.headers = {{"tarry-due", std::to_string(due.time_since_epoch().count())},
                      {"tarry-id", "order-" + std::to_string(index)}};
    return due;
  };
  const Timestamp start = wall_time();
  const auto first_due = std::chrono::ceil<Timestamp::duration>(start + time_to_store_and_recover);
  const auto falls_due = [](std::int64_t index) { return index % one_in == 0; };
  topics.write({.records = pending + falling_due,
                .schedule =
                    [&](std::int64_t index, Record& record) {
                      return schedule(record, index,
                                      falls_due(index) ? first_due + (index / one_in / 2 * 1ms)
                                                       : start + (30 * 24h) + (index * 7919 % pending * 1ms));
                    },
                .is_expected = falls_due});
  tarry.wait_until([&] { return topics.all_committed(); });
  results.add("schedules", "stored_per_s", pending / Seconds{wall_time() - start}.count());
  results.add("schedules", "bytes_each", tarry.peak_bytes() / pending);

  // Recovery is over when every partition delivers again.
  // To see that, each key gets a schedule that is due at once.
  constexpr std::int64_t due_at_once = 1000;
  const Timestamp killed = wall_time();
  tarry.restart();
  topics.write({.records = due_at_once, .schedule = [&](std::int64_t index, Record& record) {
                  return schedule(record, -1 - index, killed);
                }});
  tarry.wait_until([&] { return topics.arrival_count() >= due_at_once; });
  results.add("schedules", "recovery_s", Seconds{wall_time() - killed}.count());

  if (wall_time() > first_due)
    throw std::runtime_error{"the schedules fell due before the recovery was over"};
  std::this_thread::sleep_until(first_due + (falling_due / 2 * 1ms));
  tarry.wait_until([&] { return topics.all_arrived(); });
  results.add("schedules", "bytes_each_after_recovery", tarry.peak_bytes() / pending);
  const Arrivals arrivals = topics.collect(true, first_due);
  results.add("schedules", "p50_late_ms", arrivals.late_ms(0.5));
  results.add("schedules", "p99_late_ms", arrivals.late_ms(0.99));
  results.add("schedules", "most_late_ms", arrivals.late_ms(1));
}

}  // namespace tarry::bench
