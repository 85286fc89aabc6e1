#include "engine/kafka/channel.hpp"

#include <algorithm>
#include <utility>

#include "engine/os/clocks.hpp"

namespace tarry::kafka {

Channel::Channel(Conf conf, const Destination& destination, const std::vector<std::string>& topics,
                 Doorbell& doorbell)
    : sequenced_{property(*conf, "enable.idempotence") == "true"},
      hurries_{property(*conf, "linger.ms") == Hurrier::linger_ms},
      client_{make_producer(std::move(conf))},
      inbox_{Queue{rd_kafka_queue_get_main(client_.get())}, doorbell} {
  std::list<Outlet> outlets;  // If one throws, the others must go before the client.
  for (const std::string& topic : topics) {
    outlets.emplace_back(topic,
                         Outlet::Wiring{client_.get(), &partitioner_, &doorbell, &destination.labeller,
                                        &reports_, destination.ordering, sequenced_},
                         topic == destination.store);
  }
  outlets_.swap(outlets);
}

Channel::~Channel() {
  hurrier_.reset();
  rd_kafka_purge(client_.get(), RD_KAFKA_PURGE_F_QUEUE | RD_KAFKA_PURGE_F_INFLIGHT);
  while (inbox_.poll()) {
  }
  for (Outlet& outlet : outlets_) outlet.detach();
}

Client Channel::make_producer(Conf conf) {
  partitioner_.attach(*conf);
  rd_kafka_conf_set_events(conf.get(), RD_KAFKA_EVENT_DR | RD_KAFKA_EVENT_ERROR);
  return make_client(RD_KAFKA_PRODUCER, std::move(conf));
}

void Channel::send(Parcel parcel) {
  ++unreported_;
  has_news_ = true;

  Outlet& outlet = outlet_for(parcel.send);
  outlet.send(std::move(parcel));
}

Outlet& Channel::outlet_for(const core::Send& send) {
  if (send.given_up) return outlets_.back();
  if (send.topic.empty()) return outlets_.front();
  return *std::ranges::find(outlets_, send.topic,
                            [](const Outlet& outlet) { return rd_kafka_topic_name(outlet.topic()); });
}

bool Channel::lags(const Channel& other) const {
  return !std::ranges::equal(outlets_, other.outlets_, [](const Outlet& own, const Outlet& theirs) {
    return own.partitions() == 0 || own.partitions() >= theirs.partitions();
  });
}

std::optional<core::SteadyTime> Channel::oldest_send() const {
  std::optional<core::SteadyTime> oldest;
  for (const Outlet& outlet : outlets_) {
    if (const auto time = outlet.oldest_send()) oldest = std::min(oldest.value_or(*time), *time);
  }
  return oldest;
}

std::vector<Report> Channel::poll() {
  while (const Event event = inbox_.poll()) {
    if (rd_kafka_event_type(event.get()) == RD_KAFKA_EVENT_DR) {
      if (const std::size_t size = reports_.size() + rd_kafka_event_message_count(event.get());
          size > reports_.capacity())
        reports_.reserve(2 * size);
      while (const rd_kafka_message_t* message = rd_kafka_event_message_next(event.get()))
        Outlet::take(*message);
    } else if (rd_kafka_event_error_is_fatal(event.get()) != 0) {
      fatal_error_ = rd_kafka_event_error_string(event.get());
    }
  }
  has_news_ = false;
  std::size_t produced = 0;
  for (Outlet& outlet : outlets_) {
    outlet.advance();
    produced += outlet.take_produced();
  }
  if (hurries_ && produced > 0) {
    if (!hurrier_) hurrier_.emplace(*client_);
    hurrier_->produced(produced, os::read_clocks().steady);
  }
  unreported_ -= reports_.size();
  return std::exchange(reports_, {});
}

void Channel::withdraw() {
  for (Outlet& outlet : outlets_) outlet.withdraw();
  rd_kafka_purge(client_.get(), RD_KAFKA_PURGE_F_QUEUE);
}

void Channel::hasten() {
  const rd_kafka_metadata_t* raw = nullptr;
  rd_kafka_metadata(client_.get(), 0, outlets_.front().topic(), &raw, 0);
  const Metadata ignored{raw};
}

}  // namespace tarry::kafka
