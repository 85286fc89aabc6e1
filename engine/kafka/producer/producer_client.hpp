#pragma once

#include <list>
#include <optional>
#include <string>
#include <vector>

#include "engine/kafka/producer/idle_flusher.hpp"
#include "engine/kafka/producer/topic_writer.hpp"

namespace tarry::kafka {

/// One librdkafka producer. If it is idempotent, it fails every send after one has failed. For one thread.
class ProducerClient {
 public:
  /// Dead letters go to the last of the topics, and all else that names none to the first. The destination
  /// and the doorbell must outlive it. Throws ConfigError.
  ProducerClient(Conf conf, const Destination& destination, const std::vector<std::string>& topics,
                 WakeFn& wake);
  ProducerClient(const ProducerClient&) = delete;
  ProducerClient& operator=(const ProducerClient&) = delete;
  ~ProducerClient();

  void send(ProducerRecord producer_record);
  std::vector<DeliveryReport> poll();
  /// Fails every send that the broker has not accepted. Repeat it until the channel is idle, and send no
  /// more.
  void withdraw();
  /// A new producer that finds no broker up asks for its id again after 500 ms, or when it next gets
  /// metadata. This asks for that, without waiting.
  void hasten();

  [[nodiscard]] rd_kafka_t* client() const { return client_.get(); }
  /// Of the first topic, or 0.
  [[nodiscard]] std::int32_t partitions() const { return outlets_.front().partitions(); }
  /// Whether the other has seen one of their topics grow, and this one has not.
  [[nodiscard]] bool lags(const ProducerClient& other) const;
  /// Why it can send no more, or empty.
  [[nodiscard]] const std::string& fatal_error() const { return fatal_error_; }
  [[nodiscard]] std::optional<SteadyTime> oldest_send() const;
  /// Sends may linger until the next `poll`.
  [[nodiscard]] bool wants_poll() const { return hurries_ && has_news_; }
  /// Every send is reported.
  [[nodiscard]] bool idle() const { return unreported_ == 0; }

 private:
  Client make_producer(Conf conf);
  TopicWriter& outlet_for(const core::Send& send);

  std::list<TopicWriter> outlets_;  ///< The client points into their records, so it is destroyed first.
  std::vector<DeliveryReport> reports_;
  std::size_t unreported_ = 0;
  std::string fatal_error_;
  bool sequenced_;
  bool hurries_;
  bool has_news_ = false;
  Partitioner partitioner_{TopicWriter::place};
  Client client_;
  EventQueue event_queue_;
  std::optional<IdleFlusher> idle_flusher_;
};

}  // namespace tarry::kafka
