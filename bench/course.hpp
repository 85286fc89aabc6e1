#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine/base/record.hpp"
#include "engine/kafka/client.hpp"
#include "props/history/history.hpp"
#include "sim/client/admin.hpp"

namespace tarry::bench {

using Seconds = std::chrono::duration<double>;

Timestamp wall_time();

/// Waits until it holds. Throws std::runtime_error if that takes minutes.
void await(const std::string& what, const std::function<bool()>& holds);

struct Traffic {
  std::int64_t records;
  double rate = 0;  ///< A second. Zero is as fast as can be.
  /// Adds a record's headers and returns when it is due. Without one, it is due after the course's delay.
  std::function<Timestamp(std::int64_t index, Record& record)> schedule{};
  /// Whether it is to be delivered, and judged.
  std::function<bool(std::int64_t index)> counts = [](std::int64_t) { return true; };
};

/// What became of some traffic, by the broker's clock.
struct Outcome {
  Timestamp last_arrival{};
  std::vector<Duration> lateness{};  ///< Ascending.

  [[nodiscard]] double late_ms(double share) const;
};

/// One contender's source and target. Every record has 200 bytes and one of 1,000 keys.
class Course {
 public:
  Course(std::string bootstrap, const std::string& name, Duration delay, std::int32_t partitions = 12);
  Course(const Course&) = delete;
  Course& operator=(const Course&) = delete;
  ~Course();

  /// Returns when all are acknowledged.
  void write(const Traffic& traffic);
  /// Since the last `collect`, with any transaction markers. Asking costs the broker next to nothing.
  [[nodiscard]] std::int64_t arrivals() { return sum_of_ends(to) - target_end_; }
  [[nodiscard]] bool has_arrived() { return arrivals() >= awaited_; }
  [[nodiscard]] bool is_committed();
  /// Reads the target. If `strict`, throws std::runtime_error unless every check passes. The
  /// lateness is of those that were due from `since` on.
  Outcome collect(bool strict, Timestamp since = {});

  const std::string brokers;
  const std::string from;  ///< Also the name of the contender's group.
  const std::string to;
  const Duration delay;

 private:
  std::int64_t sum_of_ends(const std::string& topic);
  void read_target();
  void judge() const;

  std::int32_t partitions_;
  sim::Admin admin_;
  kafka::Client reader_;
  std::int64_t written_ = 0;
  std::int64_t awaited_ = 0;
  std::int64_t target_end_ = 0;
  kafka::PartitionList positions_;
  props::History history_;
};

}  // namespace tarry::bench
