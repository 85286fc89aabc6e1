#pragma once

#include <functional>
#include <string>
#include <vector>

#include "bench/timing.hpp"
#include "engine/base/record.hpp"
#include "engine/kafka/client.hpp"
#include "props/history/history.hpp"
#include "sim/client/admin.hpp"

namespace tarry::bench {

/// What a candidate's topics and records look like.
struct Shape {
  std::size_t value_bytes = 200;
  std::int64_t keys = 1000;
  std::int32_t partitions = 12;
};

/// The records that one call of `BenchTopics::write` produces.
struct Traffic {
  std::int64_t records;
  double rate = 0;  ///< Records a second. Zero means as fast as possible.
  /// Adds a record's schedule headers, and returns its due time.
  /// If unset, each record is due after the fixed delay.
  std::function<Timestamp(std::int64_t index, Record& record)> schedule{};
  /// Whether a record is expected in the target. Only those records are awaited and checked.
  std::function<bool(std::int64_t index)> is_expected = [](std::int64_t) { return true; };
};

/// When the records arrived in the target, by the broker's clock.
struct Arrivals {
  Timestamp last_arrival{};
  std::vector<Duration> lateness{};  ///< Each record's arrival time minus its due time, in ascending order.

  /// The lateness in milliseconds at a quantile between 0 and 1.
  [[nodiscard]] double late_ms(double quantile) const;
};

/// One candidate's source topic and target topic, on a real broker. The object writes records to the source,
/// and later reads the target to measure and check what the candidate delivered.
///
/// The constructor creates both topics, and the destructor deletes them. The methods throw if a Kafka request
/// fails.
class BenchTopics {
 public:
  BenchTopics(std::string bootstrap, const std::string& name, Duration delay, Shape shape);
  BenchTopics(const BenchTopics&) = delete;
  BenchTopics& operator=(const BenchTopics&) = delete;
  ~BenchTopics();

  /// Produces to the source, and returns when every record is acknowledged.
  void write(const Traffic& traffic);
  /// How many records have reached the target since the last `collect`, counting any transaction markers.
  /// This only asks for end offsets, so polling it hardly disturbs the measurement.
  [[nodiscard]] std::int64_t arrival_count() { return sum_of_end_offsets(to) - target_end_; }
  [[nodiscard]] bool all_arrived() { return arrival_count() >= expected_; }
  /// Whether the candidate's group has committed every record that was written.
  [[nodiscard]] bool all_committed();
  /// Reads what has reached the target since the last call. If `run_checks` is set, throws std::runtime_error
  /// unless the deliveries pass every check. The lateness covers only the records that were due at `since` or
  /// later.
  Arrivals collect(bool run_checks, Timestamp since = {});

  const std::string brokers;
  const std::string from;  ///< The source topic. The candidate's consumer group has the same name.
  const std::string to;    ///< The target topic.
  const Duration delay;    ///< Zero means that the records are schedules.

 private:
  std::int64_t sum_of_end_offsets(const std::string& topic);
  void read_target();
  void check_history() const;

  Shape shape_;
  sim::Admin admin_;
  kafka::Client reader_;
  std::int64_t written_ = 0;
  std::int64_t expected_ = 0;       ///< The records that are expected in the target and not yet collected.
  std::int64_t target_end_ = 0;     ///< The sum of the target's end offsets at the last `collect`.
  kafka::PartitionList positions_;  ///< Where reading the target continues.
  props::History history_;
};

}  // namespace tarry::bench
