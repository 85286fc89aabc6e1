#include "engine/kafka/producer/producer_client.hpp"

#include <algorithm>
#include <utility>

#include "engine/os/clocks.hpp"

namespace tarry::kafka {
namespace {

Duration linger_of(const rd_kafka_conf_t& conf) {
  const std::chrono::duration<double, std::milli> linger{
      std::stod(property(conf, "linger.ms").value_or("0"))};
  return std::chrono::floor<Duration>(linger);
}

}  // namespace

ProducerClient::ProducerClient(Conf conf, const Destination& destination,
                               const std::vector<std::string>& topics, Deferrals& deferrals, WakeFn& wake)
    : deferrals_{&deferrals},
      idempotent_{property(*conf, "enable.idempotence") == "true"},
      flushes_when_idle_{property(*conf, "linger.ms") == IdleFlusher::linger_ms},
      linger_{linger_of(*conf)},
      client_{make_producer(std::move(conf))},
      event_queue_{Queue{rd_kafka_queue_get_main(client_.get())}, wake} {
  // The list is local so that, if a constructor throws, the other writers are destroyed before the client.
  std::list<TopicWriter> writers;
  for (const std::string& topic : topics) {
    writers.emplace_back(topic,
                         TopicWriter::Context{client_.get(), &partitioner_, &wake, &destination.header_adder,
                                              &reports_, destination.ordering, idempotent_, linger_},
                         topic == destination.store);
  }
  writers_.swap(writers);
}

ProducerClient::~ProducerClient() {
  idle_flusher_.reset();
  rd_kafka_purge(client_.get(), RD_KAFKA_PURGE_F_QUEUE | RD_KAFKA_PURGE_F_INFLIGHT);
  while (event_queue_.poll()) {
  }
  for (TopicWriter& writer : writers_) writer.close_topic();
}

Client ProducerClient::make_producer(Conf conf) {
  partitioner_.attach(*conf);
  rd_kafka_conf_set_events(conf.get(), RD_KAFKA_EVENT_DR | RD_KAFKA_EVENT_ERROR);
  // librdkafka calls this from `poll`.
  rd_kafka_conf_set_opaque(conf.get(), deferrals_);
  rd_kafka_conf_set_throttle_cb(
      conf.get(), [](rd_kafka_t*, const char*, std::int32_t, int ms, void* deferrals) {
        if (ms > 0)
          static_cast<Deferrals*>(deferrals)->on_throttle(os::read_clocks().steady +
                                                          std::chrono::milliseconds{ms});
      });
  return make_client(RD_KAFKA_PRODUCER, std::move(conf));
}

void ProducerClient::send(ProducerRecord&& producer_record) {
  ++unreported_;
  TopicWriter& writer = writer_for(producer_record.send);
  writer.send(std::move(producer_record));
}

TopicWriter& ProducerClient::writer_for(const core::Send& send) {
  if (send.dead_letter_reason) return writers_.back();
  if (send.topic.empty()) return writers_.front();
  return *std::ranges::find(writers_, send.topic,
                            [](const TopicWriter& writer) { return rd_kafka_topic_name(writer.topic()); });
}

bool ProducerClient::knows_fewer_partitions_than(const ProducerClient& other) const {
  return !std::ranges::equal(writers_, other.writers_, [](const TopicWriter& own, const TopicWriter& theirs) {
    return own.partitions() == 0 || own.partitions() >= theirs.partitions();
  });
}

std::optional<SteadyTime> ProducerClient::oldest_send() const {
  std::optional<SteadyTime> oldest;
  for (const TopicWriter& writer : writers_) {
    if (const auto time = writer.oldest_send()) oldest = std::min(oldest.value_or(*time), *time);
  }
  return oldest;
}

std::span<DeliveryReport> ProducerClient::poll() {
  while (const Event event = event_queue_.poll()) {
    if (rd_kafka_event_type(event.get()) == RD_KAFKA_EVENT_DR) {
      TopicWriter::on_delivery_reports(*event);
    } else if (rd_kafka_event_error_is_fatal(event.get()) != 0) {
      fatal_error_ = rd_kafka_event_error_string(event.get());
    } else if (rd_kafka_event_error(event.get()) == RD_KAFKA_RESP_ERR__AUTHENTICATION) {
      deferrals_->on_login_refused(os::read_clocks().steady);
    }
  }
  for (TopicWriter& writer : writers_) writer.send_waiting();
  unreported_ -= reports_.size();
  polled_reports_.clear();
  polled_reports_.swap(reports_);
  return polled_reports_;
}

void ProducerClient::flush(Flush when, SteadyTime now) {
  std::size_t produced = 0;
  for (TopicWriter& writer : writers_) produced += writer.take_produced_count();
  if (!flushes_when_idle_ || produced == 0) return;
  if (!idle_flusher_) idle_flusher_.emplace(*client_);
  if (when == Flush::if_quiet && !idle_flusher_->is_quiet_with(produced, now)) return;
  idle_flusher_->flush();
  for (TopicWriter& writer : writers_) writer.on_flush();
}

void ProducerClient::purge() {
  for (TopicWriter& writer : writers_) writer.purge();
  rd_kafka_purge(client_.get(), RD_KAFKA_PURGE_F_QUEUE);
}

void ProducerClient::restart() {
  for (TopicWriter& writer : writers_) writer.restart();
}

void ProducerClient::request_metadata() {
  const rd_kafka_metadata_t* raw = nullptr;
  rd_kafka_metadata(client_.get(), 0, writers_.front().topic(), &raw, 0);
  const Metadata ignored{raw};
}

}  // namespace tarry::kafka
