#pragma once

#include <atomic>
#include <boost/intrusive/list.hpp>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "engine/base/partition_map.hpp"
#include "engine/base/slot_pool.hpp"
#include "engine/kafka/client.hpp"
#include "engine/kafka/partitioner.hpp"
#include "engine/kafka/producer/delivery_report.hpp"
#include "engine/kafka/producer/destination.hpp"
#include "engine/os/wake_event.hpp"

namespace tarry::kafka {

/// The part of a ProducerClient that writes to one topic. It keeps each record until its delivery report, and
/// protects the order of records in two ways:
///
/// - It places records by the first partition count that it sees, unless a send names its own count. Once the
/// topic has grown, it fails every further record. The sink can then keep a moved key's new records from
/// overtaking those in flight.
/// - It has a first-ack gate for each partition. A broker checks a producer's sequence numbers only from the
/// first batch that it stores. If it refused the first batch and stored the second, the first would be lost
/// silently. So an idempotent producer sends one record to a partition, and holds the rest until that one is
/// acknowledged.
///
/// The gate also closes while the partition's last batch is in flight, unless that and the traffic are small.
/// librdkafka would not send the next batch either, but its thread would spin for as long as the batch
/// waited.
///
/// Only one thread may use it, except that librdkafka calls `choose_partition` from any thread.
class TopicWriter {
 public:
  /// What a writer borrows from its ProducerClient.
  struct Context {
    rd_kafka_t* client;
    const Partitioner* partitioner;  ///< Its ChoiceFn must be `TopicWriter::choose_partition`.
    const WakeFn* wake;
    const HeaderAdder* header_adder;
    std::vector<DeliveryReport>* reports;  ///< The writer appends one report for each send.
    Ordering ordering;
    bool idempotent;
    Duration linger;
  };

  /// Throws ConfigError.
  TopicWriter(const std::string& topic, const Context& context, bool compressed);
  TopicWriter(const TopicWriter&) = delete;
  TopicWriter& operator=(const TopicWriter&) = delete;
  ~TopicWriter() = default;

  /// These two are static because they find the writer through the message's opaque pointer.
  static Partitioner::Choice choose_partition(std::int32_t known_partitions, void* message);
  static void on_delivery_reports(rd_kafka_event_t& event);

  void send(ProducerRecord&& producer_record);
  /// Produces the held records that no longer have to wait.
  void send_waiting();
  /// How many records the writer has given to librdkafka since the last call.
  std::size_t take_produced_count() { return std::exchange(produced_count_, 0); }
  /// librdkafka has been told to send its batches now, so that no further record can join them.
  void on_flush() { ++flushes_; }
  /// Fails the records that are held here, and all later ones. It also pauses the topic's partitions.
  void purge();
  /// Takes records again after a failure or a purge. Every record must have its report, and the producer must
  /// have aborted its transaction.
  void restart();
  /// Call before the client is destroyed. The topic handle must not outlive the client, but the records must.
  void close_topic() { topic_.reset(); }

  [[nodiscard]] rd_kafka_topic_t* topic() const { return topic_.get(); }
  /// The largest partition count that the producer has seen, or 0 if it has seen none.
  [[nodiscard]] std::int32_t partitions() const { return known_partitions_; }
  /// The `sent_at` of the oldest record that has no report yet, if there is one.
  [[nodiscard]] std::optional<SteadyTime> oldest_send() const;

 private:
  struct Gate;

  /// A record that has no report yet. Its address is the opaque pointer of its librdkafka message.
  struct Entry
      : boost::intrusive::list_base_hook<boost::intrusive::link_mode<boost::intrusive::normal_link>> {
    Entry(SlotId own_slot, ProducerRecord&& record, TopicWriter& own_writer)
        : writer{&own_writer}, slot{own_slot}, producer_record{std::move(record)} {}

    TopicWriter* writer;
    Gate* passed_gate = nullptr;  ///< Set while the record counts in that gate's `unreported`.
    SlotId slot;
    std::optional<std::int32_t> partition;  ///< Set only before the record is produced.
    ProducerRecord producer_record;
  };

  struct Gate {
    std::optional<SteadyTime> last_acked_sent_at{};  ///< When the last acknowledged record was sent.
    bool awaits_first_ack = false;
    std::size_t unreported = 0;  ///< The records that have passed the gate, and have no report yet.
    /// librdkafka sends the partition's newest batch at this time, or at the flush with this number.
    WallTime batch_leaves_at{};
    std::uint64_t batch_leaves_with_flush = 0;
    bool is_reopened = false;  ///< It is in `reopened_`.
    std::vector<Entry*> waiting{};
  };

  [[nodiscard]] Partitioner::Choice choice_for(const Entry& entry) const;
  [[nodiscard]] std::int32_t partition_for(const Entry& entry) const;
  Gate& gate_of(std::int32_t partition);
  static void on_delivery_report(const rd_kafka_message_t& message);
  void produce_or_hold(Entry& entry);
  void pass_gate_or_hold(Entry& entry);
  void release_waiting(Gate& gate);
  void produce(Entry& entry, WallTime now);
  void report(Entry& entry, rd_kafka_resp_err_t error, core::RecordMetadata metadata = {});

  Context context_;
  SlotPool<Entry> slots_;
  boost::intrusive::list<Entry> entries_;  ///< Oldest first.
  /// The record that was produced before the partition count was known. Its gate is not known either, so
  /// every other record waits.
  Entry* first_send_ = nullptr;
  std::vector<Entry*> behind_first_send_;
  PartitionMap<Gate> gates_;
  std::vector<Gate*> reopened_;   ///< The gates whose waiting records `send_waiting` should try again.
  std::vector<Entry*> released_;  ///< Only for `release_waiting`. It is a member so that it keeps its memory.
  std::uint64_t flushes_ = 0;
  std::size_t produced_count_ = 0;
  std::atomic<std::int32_t> known_partitions_ = 0;
  std::atomic<std::int32_t> initial_partitions_ = 0;  ///< The count by which records are placed.
  /// A record's partition count did not fit the one that librdkafka knows. All later records fail too.
  std::atomic<bool> count_mismatch_ = false;
  bool stopped_ = false;  ///< Set by a purge, or by any failure of an idempotent producer.
  std::int32_t paused_partitions_ = 0;
  Topic topic_;
};

}  // namespace tarry::kafka
