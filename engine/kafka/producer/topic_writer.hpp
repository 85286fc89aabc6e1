#pragma once

#include <atomic>
#include <list>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "engine/kafka/client.hpp"
#include "engine/kafka/partitioner.hpp"
#include "engine/kafka/producer/producer_record.hpp"

namespace tarry::kafka {

/// A producer's way into one topic, and the sends that it holds. For one thread.
///
/// It places all records by one partition count. Once the topic has grown it fails every further record, so
/// that its owner can keep them from overtaking those in flight.
///
/// A broker checks a producer's sequence numbers only from the first batch that it stores. If that were the
/// second, the first would be lost without a word. So one record opens each partition, and the rest wait for
/// it.
class TopicWriter {
 public:
  struct Wiring {
    rd_kafka_t* client;
    const Partitioner* partitioner;  ///< Its placer must be `TopicWriter::place`.
    const WakeFn* wake;
    const HeaderAdder* header_adder;
    std::vector<DeliveryReport>* reports;  ///< Gets one for each send.
    Ordering ordering;
    bool sequenced;  ///< The producer is idempotent.
  };

  /// Throws ConfigError.
  TopicWriter(const std::string& topic, const Wiring& wiring, bool compressed);
  TopicWriter(const TopicWriter&) = delete;
  TopicWriter& operator=(const TopicWriter&) = delete;
  ~TopicWriter() = default;

  /// For librdkafka's calls about any outlet's message.
  static Partitioner::Choice place(std::int32_t known, void* message);
  static void take(const rd_kafka_message_t& message);

  void send(ProducerRecord producer_record);
  /// Sends what no longer has to wait.
  void advance();
  /// How many records it has handed to librdkafka since the last call.
  std::size_t take_produced() { return std::exchange(produced_, 0); }
  /// Sends no more, and fails what is waiting here.
  void withdraw();
  /// The topic's handle must go before the client, and the records only after it.
  void detach() { topic_.reset(); }

  [[nodiscard]] rd_kafka_topic_t* topic() const { return topic_.get(); }
  [[nodiscard]] std::int32_t partitions() const { return known_; }
  /// Nothing if it holds no send.
  [[nodiscard]] std::optional<SteadyTime> oldest_send() const;

 private:
  struct Entry {
    ProducerRecord producer_record;
    TopicWriter* outlet;
    std::list<Entry>::iterator self{};
  };

  struct FirstAckGate {
    std::optional<SteadyTime> proven_at{};  ///< When its last acknowledged record was sent.
    bool opening = false;
    std::vector<Entry*> waiting{};
  };

  [[nodiscard]] Partitioner::Choice choice_for(const ProducerRecord& producer_record) const;
  FirstAckGate& door_of(const Entry& entry);
  void admit(Entry& entry);
  void produce(Entry& entry);
  void report(Entry& entry, rd_kafka_resp_err_t error, core::RecordMetadata metadata = {});

  Wiring wiring_;
  std::list<Entry> entries_;
  Entry* scout_ = nullptr;       ///< Sent while the partition count was unknown.
  std::vector<Entry*> pending_;  ///< Behind the scout, or let through a door.
  std::map<std::int32_t, FirstAckGate> doors_;
  std::atomic<std::int32_t> known_ = 0;
  std::atomic<std::int32_t> placing_ = 0;
  std::atomic<bool> outdated_ = false;
  std::size_t produced_ = 0;
  bool broken_ = false;
  std::int32_t paused_ = 0;
  Topic topic_;
};

}  // namespace tarry::kafka
