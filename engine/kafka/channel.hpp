#pragma once

#include <atomic>
#include <list>
#include <optional>
#include <string>
#include <vector>

#include "engine/core/send.hpp"
#include "engine/kafka/client.hpp"
#include "engine/kafka/partitioner.hpp"

namespace tarry::kafka {

/// One librdkafka producer to one topic, and the sends that it holds. For one thread.
///
/// It places all records by one partition count. When the topic grows, it fails the first record that would
/// have been placed by the new count, so that its owner can keep that from overtaking others.
class Channel {
 public:
  struct Parcel {
    core::Send send;
    core::SteadyTime sent_at{};
    bool labelled = true;
  };

  struct Report {
    Parcel parcel;
    rd_kafka_resp_err_t error;
    core::Receipt receipt{};
  };

  /// The doorbell must outlive it. Throws ConfigError.
  Channel(Conf conf, const std::string& topic, Ordering ordering, Doorbell& doorbell);
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel();

  /// Returns a report if it failed at once.
  std::optional<Report> send(Parcel parcel, const std::vector<Header>& labels);
  std::vector<Report> poll();
  /// Fails every send that the broker has not accepted. Repeat it until the channel is idle, and send no
  /// more.
  void withdraw();

  /// A new producer that finds no broker up asks for its id again after 500 ms, or when it next gets
  /// metadata. This asks for that, without waiting.
  void hasten();

  /// Adopts the present partition count. False if it has not grown.
  bool follow_growth();
  [[nodiscard]] std::int32_t partitions() const { return known_; }
  /// Why it can send no more, or empty.
  [[nodiscard]] const std::string& fatal_error() const { return fatal_error_; }
  [[nodiscard]] bool idle() const { return in_flight_.empty(); }
  /// Unless it is idle.
  [[nodiscard]] core::SteadyTime oldest_send() const { return in_flight_.front().parcel.sent_at; }

 private:
  struct InFlight {
    Parcel parcel;
    std::list<InFlight>::iterator self;
  };

  Client make_producer(Conf conf);
  Partitioner::Choice place(std::int32_t known, const core::Send& send, Ordering ordering);
  Report take(const InFlight& entry, rd_kafka_resp_err_t error);

  std::list<InFlight> in_flight_;  ///< The client points into these, so it is destroyed first.
  std::atomic<std::int32_t> known_ = 0;
  std::atomic<std::int32_t> placing_ = 0;
  std::atomic<bool> outdated_ = false;
  std::int32_t paused_ = 0;
  std::string fatal_error_;
  Partitioner partitioner_;
  Client client_;
  Topic topic_;
  Inbox inbox_;
};

}  // namespace tarry::kafka
