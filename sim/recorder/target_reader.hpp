#pragma once

#include <atomic>
#include <map>
#include <set>
#include <thread>

#include "engine/kafka/client.hpp"
#include "sim/recorder/history_writer.hpp"
#include "sim/scenario/scenario.hpp"

namespace tarry::sim {

/// Reads a route's target and dead-letter topic as a `read_committed` consumer, on a thread of its own, and
/// writes what arrives into the history.
///
/// A delivery has the time of its append, by the broker's clock. In a transaction, it has the time it was
/// read.
class TargetReader {
 public:
  TargetReader(const Scenario& scenario, const Route& route, HistoryWriter& history_writer);

  /// Writes what the route's group has committed. True if that is all of its source, and its store is empty.
  /// Throws kafka::QueryError.
  bool poll_commits();
  /// Whether it has read all that the route has written. Throws kafka::QueryError.
  bool has_caught_up();
  /// When it last read a record.
  [[nodiscard]] Instant last_arrival() const { return last_arrival_; }

 private:
  void read(const std::stop_token& stop);
  void follow_growth();
  void note_delivery(const std::string& topic, const rd_kafka_message_t& message);

  Route route_;
  HistoryWriter* history_writer_;
  kafka::Client reader_;
  kafka::Client asker_;
  std::map<std::string, std::int32_t> assigned_;
  std::map<std::size_t, std::int64_t> committed_;
  std::mutex mutex_;
  std::map<std::pair<std::string, std::int32_t>, std::int64_t> positions_;
  std::set<std::string> stored_;
  std::atomic<Instant> last_arrival_{};
  std::jthread thread_;
};

}  // namespace tarry::sim
