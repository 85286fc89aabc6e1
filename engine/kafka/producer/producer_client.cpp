#include "engine/kafka/producer/producer_client.hpp"

#include <algorithm>
#include <utility>

#include "engine/os/clocks.hpp"

namespace tarry::kafka {

ProducerClient::ProducerClient(Conf conf, const Destination& destination,
                               const std::vector<std::string>& topics, WakeFn& wake)
    : sequenced_{property(*conf, "enable.idempotence") == "true"},
      hurries_{property(*conf, "linger.ms") == IdleFlusher::linger_ms},
      client_{make_producer(std::move(conf))},
      event_queue_{Queue{rd_kafka_queue_get_main(client_.get())}, wake} {
  std::list<TopicWriter> outlets;  // If one throws, the others must go before the client.
  for (const std::string& topic : topics) {
    outlets.emplace_back(topic,
                         TopicWriter::Wiring{client_.get(), &partitioner_, &wake, &destination.header_adder,
                                             &reports_, destination.ordering, sequenced_},
                         topic == destination.store);
  }
  outlets_.swap(outlets);
}

ProducerClient::~ProducerClient() {
  idle_flusher_.reset();
  rd_kafka_purge(client_.get(), RD_KAFKA_PURGE_F_QUEUE | RD_KAFKA_PURGE_F_INFLIGHT);
  while (event_queue_.poll()) {
  }
  for (TopicWriter& outlet : outlets_) outlet.detach();
}

Client ProducerClient::make_producer(Conf conf) {
  partitioner_.attach(*conf);
  rd_kafka_conf_set_events(conf.get(), RD_KAFKA_EVENT_DR | RD_KAFKA_EVENT_ERROR);
  return make_client(RD_KAFKA_PRODUCER, std::move(conf));
}

void ProducerClient::send(ProducerRecord producer_record) {
  ++unreported_;
  has_news_ = true;

  TopicWriter& outlet = outlet_for(producer_record.send);
  outlet.send(std::move(producer_record));
}

TopicWriter& ProducerClient::outlet_for(const core::Send& send) {
  if (send.dead_letter_reason) return outlets_.back();
  if (send.topic.empty()) return outlets_.front();
  return *std::ranges::find(outlets_, send.topic,
                            [](const TopicWriter& outlet) { return rd_kafka_topic_name(outlet.topic()); });
}

bool ProducerClient::lags(const ProducerClient& other) const {
  return !std::ranges::equal(outlets_, other.outlets_, [](const TopicWriter& own, const TopicWriter& theirs) {
    return own.partitions() == 0 || own.partitions() >= theirs.partitions();
  });
}

std::optional<SteadyTime> ProducerClient::oldest_send() const {
  std::optional<SteadyTime> oldest;
  for (const TopicWriter& outlet : outlets_) {
    if (const auto time = outlet.oldest_send()) oldest = std::min(oldest.value_or(*time), *time);
  }
  return oldest;
}

std::vector<DeliveryReport> ProducerClient::poll() {
  while (const Event event = event_queue_.poll()) {
    if (rd_kafka_event_type(event.get()) == RD_KAFKA_EVENT_DR) {
      if (const std::size_t size = reports_.size() + rd_kafka_event_message_count(event.get());
          size > reports_.capacity())
        reports_.reserve(2 * size);
      while (const rd_kafka_message_t* message = rd_kafka_event_message_next(event.get()))
        TopicWriter::take(*message);
    } else if (rd_kafka_event_error_is_fatal(event.get()) != 0) {
      fatal_error_ = rd_kafka_event_error_string(event.get());
    }
  }
  has_news_ = false;
  std::size_t produced = 0;
  for (TopicWriter& outlet : outlets_) {
    outlet.advance();
    produced += outlet.take_produced();
  }
  if (hurries_ && produced > 0) {
    if (!idle_flusher_) idle_flusher_.emplace(*client_);
    idle_flusher_->produced(produced, os::read_clocks().steady);
  }
  unreported_ -= reports_.size();
  return std::exchange(reports_, {});
}

void ProducerClient::withdraw() {
  for (TopicWriter& outlet : outlets_) outlet.withdraw();
  rd_kafka_purge(client_.get(), RD_KAFKA_PURGE_F_QUEUE);
}

void ProducerClient::hasten() {
  const rd_kafka_metadata_t* raw = nullptr;
  rd_kafka_metadata(client_.get(), 0, outlets_.front().topic(), &raw, 0);
  const Metadata ignored{raw};
}

}  // namespace tarry::kafka
