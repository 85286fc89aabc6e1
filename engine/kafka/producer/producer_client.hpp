#pragma once

#include <list>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/kafka/event_queue.hpp"
#include "engine/kafka/producer/deferrals.hpp"
#include "engine/kafka/producer/idle_flusher.hpp"
#include "engine/kafka/producer/topic_writer.hpp"

namespace tarry::kafka {

/// One librdkafka producer, with a TopicWriter for each of its topics. Every send gets one delivery report,
/// through `poll`. Only one thread may use it, except as `request_metadata` says.
///
/// If the producer is idempotent, one failed send makes the later ones fail too, so that none overtakes it.
/// The caller must then replace the ProducerClient, or abort its transaction and call `restart`.
class ProducerClient {
 public:
  /// Dead letters go to the last of `topics`. Other sends go to the first, unless they name a topic, as store
  /// writes and some schedules do. `destination`, `deferrals` and `wake` must outlive the client.
  /// Throws ConfigError.
  ProducerClient(Conf conf, const Destination& destination, const std::vector<std::string>& topics,
                 Deferrals& deferrals, WakeFn& wake);
  ProducerClient(const ProducerClient&) = delete;
  ProducerClient& operator=(const ProducerClient&) = delete;
  ~ProducerClient();

  void send(ProducerRecord&& producer_record);
  /// Returns the reports that have come since the last call, and produces the records that were waiting for
  /// metadata or at a gate. It never waits. The caller may move from the reports, which last until the next
  /// call.
  std::span<DeliveryReport> poll();
  enum class Flush : std::uint8_t { if_quiet, always };
  /// Makes the batches that are lingering leave now. See IdleFlusher.
  void flush(Flush when, SteadyTime now);
  /// Fails the sends that are still queued, and lets the requests in flight finish. Call it repeatedly until
  /// `idle`, and send nothing more.
  void purge();
  /// Lets an idle producer that has aborted its transaction send again.
  void restart();
  /// Requests metadata, without waiting, so that a new producer gets its producer id sooner. A producer that
  /// finds no broker connected asks for the id again only after 500 ms, or when metadata arrives.
  /// Another thread may call this while the usual one waits in librdkafka.
  void request_metadata();

  [[nodiscard]] rd_kafka_t* client() const { return client_.get(); }
  /// The first topic's partition count, or 0 if it is not yet known.
  [[nodiscard]] std::int32_t partitions() const { return writers_.front().partitions(); }
  /// Whether `other`, which has the same topics, has seen an expansion that this producer has not.
  [[nodiscard]] bool knows_fewer_partitions_than(const ProducerClient& other) const;
  /// The error that has stopped the producer for good. Empty if there is none.
  [[nodiscard]] const std::string& fatal_error() const { return fatal_error_; }
  [[nodiscard]] std::optional<SteadyTime> oldest_send() const;
  /// The number of sends whose report `poll` has not returned.
  [[nodiscard]] std::size_t unreported() const { return unreported_; }
  /// Whether `poll` has returned the report of every send.
  [[nodiscard]] bool idle() const { return unreported_ == 0; }

 private:
  Client make_producer(Conf conf);
  TopicWriter& writer_for(const core::Send& send);

  /// Declared before `client_`, so that the records outlive the client, which points into them.
  std::list<TopicWriter> writers_;
  std::vector<DeliveryReport> reports_;
  std::vector<DeliveryReport> polled_reports_;
  std::size_t unreported_ = 0;
  std::string fatal_error_;
  Deferrals* deferrals_;
  bool idempotent_;
  bool flushes_when_idle_;
  Duration linger_;
  Partitioner partitioner_{TopicWriter::choose_partition};
  Client client_;
  EventQueue event_queue_;
  std::optional<IdleFlusher> idle_flusher_;
};

}  // namespace tarry::kafka
