#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <thread>

#include "sim/client/client.hpp"
#include "sim/recorder/history_writer.hpp"
#include "sim/scenario/scenario.hpp"

namespace tarry::sim {

/// Records one route's deliveries and commits in a live run, where the simulator cannot see into the brokers.
///
/// A thread of its own reads the route's targets, dead-letter topic and store as a `read_committed` consumer.
/// A delivery gets the time at which the broker appended it, by the broker's clock. On an exactly-once route
/// it gets the time at which it was read, because it is not visible until its transaction commits.
///
/// Call the methods from one thread at a time. They and the constructor throw client::QueryError if the
/// brokers do not answer. A method can then be called again.
class TargetReader {
 public:
  /// The writer must outlive the reader.
  TargetReader(const Scenario& scenario, const Route& route, HistoryWriter& history_writer);

  /// Adds a `Committed` event for each partition whose committed offset has changed, and a `TransactionOpen`
  /// for each transaction that was seen open and has ended. Returns true if the route has committed all of
  /// its source, and its store holds no pending schedule.
  bool poll_commits();
  /// Whether the reader has read all that the route has written.
  bool has_caught_up();
  /// When the reader last read a delivery. Never throws.
  [[nodiscard]] Instant last_arrival() const { return last_arrival_; }

 private:
  void read_until_stopped(const std::stop_token& stop);
  void assign_new_partitions();
  void poll_transactions();
  void write_delivery(const std::string& topic, const rd_kafka_message_t& message);

  Route route_;
  HistoryWriter* history_writer_;
  client::Client consumer_;
  client::Client
      query_client_;  ///< Has the route's group id, to read its commits, but never joins the group.
  std::map<std::string, std::int32_t>
      assigned_counts_;                            ///< How many partitions of each topic are being read.
  std::map<std::size_t, std::int64_t> committed_;  ///< By source partition.
  /// The last stable offset of each partition that has an open transaction, and since when it has been there.
  std::map<std::pair<std::string, std::int32_t>, std::pair<std::int64_t, Instant>> open_transactions_;
  Instant polled_at_{};
  std::mutex mutex_;                                                        ///< Guards the next two members.
  std::map<std::pair<std::string, std::int32_t>, std::int64_t> positions_;  ///< The next offset to read.
  std::set<std::string> pending_store_keys_;
  std::atomic<Instant> last_arrival_{};
  std::jthread thread_;
};

}  // namespace tarry::sim
