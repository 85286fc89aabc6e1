#include <thread>

#include "bench/candidate.hpp"
#include "bench/measures.hpp"
#include "engine/kafka/partition_list.hpp"
#include "engine/kafka/queries.hpp"

namespace tarry::bench {
namespace {

using namespace std::chrono_literals;

constexpr std::int64_t pending = 5'000'000;

Timestamp schedule(Record& record, std::int64_t index, Timestamp due) {
  record.headers = {{"tarry-due", std::to_string(due.time_since_epoch().count())},
                    {"tarry-id", "order-" + std::to_string(index)}};
  return due;
}

/// A month after `start`, in an order that is unlike that of the records.
Timestamp scattered_due_time(std::int64_t index, Timestamp start) {
  return start + (30 * 24h) + (index * 7919 % pending * 1ms);
}

/// A schedule for each key that is due at once. When all have arrived, every partition is delivering again.
Traffic due_at_once() {
  return {.records = Shape{}.keys, .schedule = [now = wall_time()](std::int64_t index, Record& record) {
            return schedule(record, -1 - index, now);
          }};
}

/// How long a new librdkafka consumer takes to read the topic, if it does nothing with the records.
Seconds time_to_read(const std::string& brokers, const std::string& topic) {
  const Timestamp start = wall_time();
  kafka::Conf conf = kafka::make_conf({{"bootstrap.servers", brokers},
                                       {"group.id", topic},
                                       {"enable.auto.commit", "false"},
                                       {"enable.partition.eof", "true"},
                                       {"fetch.wait.max.ms", "10"}});
  rd_kafka_conf_set(conf.get(), "fetch.queue.backoff.ms", "10", nullptr, 0);  // As in the copy loop.
  const kafka::Client consumer = kafka::make_client(RD_KAFKA_CONSUMER, std::move(conf));
  const kafka::PartitionList partitions =
      kafka::all_partitions(topic, kafka::count_partitions(*consumer, topic));
  for (auto& partition : kafka::elements(*partitions)) partition.offset = 0;
  rd_kafka_assign(consumer.get(), partitions.get());
  std::int64_t records = 0;
  for (int ended = 0; ended < partitions->cnt;) {
    const kafka::Message message{rd_kafka_consumer_poll(consumer.get(), 60'000)};
    if (!message) break;
    if (message->err == RD_KAFKA_RESP_ERR__PARTITION_EOF) ++ended;
    if (message->err == RD_KAFKA_RESP_ERR_NO_ERROR) ++records;
  }
  const Seconds took = wall_time() - start;
  rd_kafka_assign(consumer.get(), nullptr);
  if (records < pending) throw std::runtime_error{"cannot read all of " + topic};
  return took;
}

}  // namespace

void measure_restore(const Options& options, Results& results) {
  Candidate tarry{options.brokers, "tarry-schedule", 0s};
  BenchTopics& topics = tarry.topics;
  topics.write({.records = pending,
                .schedule =
                    [start = wall_time()](std::int64_t index, Record& record) {
                      return schedule(record, index, scattered_due_time(index, start));
                    },
                .is_expected = [](std::int64_t) { return false; }});
  tarry.wait_until([&] { return topics.all_committed(); });
  // The cancel scan falls behind during such a backlog, and nothing fires until it has caught up.
  const Timestamp stored = wall_time();
  topics.write(due_at_once());
  tarry.wait_until([&] { return topics.all_arrived(); });
  results.add("cancel_scan_catch_up_s", "tarry",
              Seconds{topics.collect(/*run_checks=*/false).last_arrival - stored}.count());
  for (int round = 0; round < rounds; ++round) {
    tarry.stop();
    results.add("restore_s", "bare-read", time_to_read(options.brokers, topics.from + ".schedules").count());
    topics.write(due_at_once());
    tarry.restart();
    tarry.wait_until([&] { return tarry.has_logged("took 12 partitions"); });
    const Timestamp assigned = wall_time();
    tarry.wait_until([&] { return topics.all_arrived(); });
    results.add("restore_s", "tarry",
                Seconds{topics.collect(/*run_checks=*/false).last_arrival - assigned}.count());
    results.add("restored_bytes_each", "tarry", tarry.peak_bytes() / pending);
  }
}

// Five million schedules with ids stay pending for a month. Another 100,000 are scattered among them in the
// store. Those fall due at 2,000 a second, after the instance has been killed and has recovered.
void measure_schedules(const Options& options, Results& results) {
  constexpr std::int64_t falling_due = 100'000;
  constexpr std::int64_t one_in = 1 + (pending / falling_due);
  constexpr Duration time_to_store_and_recover = 220s;

  Candidate tarry{options.brokers, "tarry-schedule", 0s};
  BenchTopics& topics = tarry.topics;
  const Timestamp start = wall_time();
  const auto first_due = std::chrono::ceil<Timestamp::duration>(start + time_to_store_and_recover);
  const auto falls_due = [](std::int64_t index) { return index % one_in == 0; };
  topics.write({.records = pending + falling_due,
                .schedule =
                    [&](std::int64_t index, Record& record) {
                      return schedule(record, index,
                                      falls_due(index) ? first_due + (index / one_in / 2 * 1ms)
                                                       : scattered_due_time(index, start));
                    },
                .is_expected = falls_due});
  tarry.wait_until([&] { return topics.all_committed(); });
  results.add("schedules", "stored_per_s", pending / Seconds{wall_time() - start}.count());
  results.add("schedules", "bytes_each", tarry.peak_bytes() / pending);

  const Timestamp killed = wall_time();
  tarry.restart();
  const Traffic probes = due_at_once();
  topics.write(probes);
  tarry.wait_until([&] { return topics.arrival_count() >= probes.records; });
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
