#include "engine/kafka/channel.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/kafka/message.hpp"
#include "engine/kafka/queries.hpp"

namespace tarry::kafka {
namespace {

/// Neighbours stay together, to share a batch or, where the partition is what has an order, to keep it.
std::uint64_t place_without_key(const core::Ticket& ticket, Ordering ordering) {
  constexpr std::int64_t run_length = 64;
  const std::int64_t run = ordering == Ordering::partition ? 0 : ticket.offset.value / run_length;
  return static_cast<std::uint64_t>(static_cast<std::int32_t>(ticket.partition) + run);
}

}  // namespace

Channel::Channel(Conf conf, const std::string& topic, Ordering ordering, Doorbell& doorbell)
    : partitioner_{[this, ordering](std::int32_t known, void* message) {
        return place(known, static_cast<const InFlight*>(message)->parcel.send, ordering);
      }},
      client_{make_producer(std::move(conf))},
      topic_{rd_kafka_topic_new(client_.get(), topic.c_str(), nullptr)},
      inbox_{Queue{rd_kafka_queue_get_main(client_.get())}, doorbell} {
  if (!topic_) {
    throw ConfigError{
        fmt::format("librdkafka refuses the topic {}: {}", topic, rd_kafka_err2str(rd_kafka_last_error()))};
  }
}

Channel::~Channel() {
  rd_kafka_purge(client_.get(), RD_KAFKA_PURGE_F_QUEUE | RD_KAFKA_PURGE_F_INFLIGHT);
  while (inbox_.poll()) {
  }
}

Client Channel::make_producer(Conf conf) {
  partitioner_.attach(*conf);
  rd_kafka_conf_set_events(conf.get(), RD_KAFKA_EVENT_DR | RD_KAFKA_EVENT_ERROR);
  return make_client(RD_KAFKA_PRODUCER, std::move(conf));
}

Partitioner::Choice Channel::place(std::int32_t known, const core::Send& send, Ordering ordering) {
  known_ = std::max(known_.load(), known);
  if (placing_ == 0) placing_ = known;
  const std::int32_t count = send.partitions.value_or(placing_);
  // For good, or a later record could succeed once the metadata has caught up.
  if (count > known) outdated_ = true;
  const bool refused = outdated_ || (!send.partitions && count < known);
  return {refused ? 0 : count, place_without_key(send.ticket, ordering)};
}

void Channel::hasten() {
  const rd_kafka_metadata_t* raw = nullptr;
  rd_kafka_metadata(client_.get(), 0, topic_.get(), &raw, 0);
  const Metadata ignored{raw};
}

bool Channel::follow_growth() {
  const std::int32_t known = known_;
  return !outdated_ && placing_.exchange(known) < known;
}

std::optional<Channel::Report> Channel::send(Parcel parcel, const std::vector<Header>& labels) {
  const auto entry = in_flight_.insert(in_flight_.end(), {std::move(parcel), {}});
  entry->self = entry;
  const core::Record& record = *entry->parcel.send.record;
  // A fresh timestamp, since the source's could make the target's retention delete the record at once.
  const Error error = produce(*client_, *topic_, record, to_headers(record.headers, labels), 0, &*entry);
  if (!error) return std::nullopt;
  return take(*entry, rd_kafka_error_code(error.get()));
}

std::vector<Channel::Report> Channel::poll() {
  std::vector<Report> reports;
  while (const Event event = inbox_.poll()) {
    if (rd_kafka_event_type(event.get()) != RD_KAFKA_EVENT_DR) {
      if (rd_kafka_event_error_is_fatal(event.get()) != 0)
        fatal_error_ = rd_kafka_event_error_string(event.get());
      continue;
    }
    while (const rd_kafka_message_t* message = rd_kafka_event_message_next(event.get())) {
      const std::chrono::milliseconds timestamp{rd_kafka_message_timestamp(message, nullptr)};
      reports.push_back(take(*static_cast<const InFlight*>(message->_private), message->err));
      reports.back().receipt = {message->partition, {message->offset}, core::WallTime{timestamp}};
    }
  }
  return reports;
}

Channel::Report Channel::take(const InFlight& entry, rd_kafka_resp_err_t error) {
  const auto position = entry.self;
  Report report{std::move(position->parcel), error};
  in_flight_.erase(position);
  return report;
}

void Channel::withdraw() {
  // Requests on the wire are left to finish, so that their outcome is known. One that is refused goes
  // back to the queue, and the pause keeps it from being sent again ahead of those purged before it.
  if (const std::int32_t known = known_; std::exchange(paused_, known) != known) {
    rd_kafka_pause_partitions(client_.get(), all_partitions(rd_kafka_topic_name(topic_.get()), known).get());
  }
  rd_kafka_purge(client_.get(), RD_KAFKA_PURGE_F_QUEUE);
}

}  // namespace tarry::kafka
