#include "engine/kafka/sink.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include "engine/kafka/message.hpp"
#include "engine/kafka/properties.hpp"

namespace tarry::kafka {
namespace {

Client make_producer(const Route& route, const Properties& properties, Partitioner& partitioner) {
  Conf conf = producer_conf(route, properties);
  partitioner.attach(*conf);
  rd_kafka_conf_set_events(conf.get(), RD_KAFKA_EVENT_DR | RD_KAFKA_EVENT_ERROR);
  return make_client(RD_KAFKA_PRODUCER, std::move(conf));
}

/// Neighbours stay together, to share a batch or, where the partition is what has an order, to keep it.
std::uint64_t place_without_key(const core::Ticket& ticket, Ordering ordering) {
  constexpr std::int64_t run_length = 64;
  const std::int64_t run = ordering == Ordering::partition ? 0 : ticket.offset.value / run_length;
  return static_cast<std::uint64_t>(static_cast<std::int32_t>(ticket.partition) + run);
}

void add_header(rd_kafka_headers_t& headers, const char* name, const std::string& value) {
  rd_kafka_header_add(&headers, name, -1, value.data(), std::ssize(value));
}

}  // namespace

Sink::Producer::Producer(const Route& route, const Properties& properties, Doorbell& doorbell)
    : partitioner{[this, ordering = route.ordering](std::int32_t count, void* message) {
        partitions = std::max(partitions.load(), count);
        const core::Send& send = static_cast<const InFlight*>(message)->send;
        return Partitioner::Choice{send.partitions.value_or(count), place_without_key(send.ticket, ordering)};
      }},
      client{make_producer(route, properties, partitioner)},
      topic{rd_kafka_topic_new(client.get(), route.to.c_str(), nullptr)},
      inbox{Queue{rd_kafka_queue_get_main(client.get())}, doorbell} {
  if (!topic) {
    throw ConfigError{fmt::format("librdkafka refuses the topic {}: {}", route.to,
                                  rd_kafka_err2str(rd_kafka_last_error()))};
  }
}

Sink::Producer::~Producer() {
  rd_kafka_purge(client.get(), RD_KAFKA_PURGE_F_QUEUE | RD_KAFKA_PURGE_F_INFLIGHT);
  while (inbox.poll()) {
  }
}

Sink::Sink(Route route, Properties properties, Doorbell doorbell)
    : route_{std::move(route)},
      properties_{std::move(properties)},
      doorbell_{std::move(doorbell)},
      producer_{std::make_unique<Producer>(route_, properties_, doorbell_)} {}

bool Sink::send(core::Send send) {
  if (retired_) return false;
  const core::Record& record = *send.record;
  const std::string source = fmt::format(
      "{}/{}/{}", route_.from, static_cast<std::int32_t>(send.ticket.partition), record.offset.value);
  Headers headers = to_headers(record.headers);
  add_header(*headers, "tarry-source", source);
  if (record.timestamp) {
    const auto ms = std::chrono::floor<std::chrono::milliseconds>(record.timestamp->time_since_epoch());
    add_header(*headers, "tarry-timestamp", std::to_string(ms.count()));
  }

  const auto entry = in_flight_.insert(in_flight_.end(), {std::move(send), {}});
  entry->self = entry;
  // A fresh timestamp, since the source's could make the target's retention delete the record at once.
  const Error error = produce(*producer_->client, *producer_->topic, record, std::move(headers), 0, &*entry);
  if (!error) return true;
  spdlog::error("{}: cannot send {} to {}, and will try again: {}", route_.name, source, route_.to,
                rd_kafka_error_string(error.get()));
  in_flight_.erase(entry);
  return false;
}

void Sink::recall() { retire("its partitions are moving to another instance"); }

std::vector<Sink::Result> Sink::poll(core::SteadyTime now) {
  if (recalling()) withdraw_unsent();
  std::vector<Result> results;
  while (const Event event = producer_->inbox.poll()) {
    if (rd_kafka_event_type(event.get()) == RD_KAFKA_EVENT_DR) {
      take_reports(*event, results);
    } else if (rd_kafka_event_error_is_fatal(event.get()) != 0) {
      retire(rd_kafka_event_error_string(event.get()));
    }
  }
  if (retired_ && in_flight_.empty() && now >= replace_at_) {
    // A producer can fail as soon as it connects, for want of a permission, and so can every next one.
    replace_at_ = now + std::chrono::seconds{1};
    producer_ = std::make_unique<Producer>(route_, properties_, doorbell_);
    retired_ = false;
  }
  return results;
}

void Sink::take_reports(rd_kafka_event_t& event, std::vector<Result>& results) {
  while (const rd_kafka_message_t* report = rd_kafka_event_message_next(&event)) {
    const auto* entry = static_cast<const InFlight*>(report->_private);
    const bool acknowledged = report->err == RD_KAFKA_RESP_ERR_NO_ERROR;
    results.push_back({entry->send.ticket, acknowledged});
    in_flight_.erase(entry->self);
    if (!acknowledged) retire(rd_kafka_err2str(report->err));
  }
}

void Sink::retire(const char* reason) {
  if (std::exchange(retired_, true)) return;
  spdlog::warn("{}: replacing the producer to {}: {}", route_.name, route_.to, reason);
  withdraw_unsent();
}

void Sink::withdraw_unsent() {
  // Requests on the wire are left to finish, so that their outcome is known. One that is refused goes
  // back to the queue, and the pause keeps it from being sent again ahead of those purged before it.
  const PartitionList used = make_partition_list();
  rd_kafka_topic_partition_list_add_range(used.get(), route_.to.c_str(), 0, producer_->partitions - 1);
  rd_kafka_pause_partitions(producer_->client.get(), used.get());
  rd_kafka_purge(producer_->client.get(), RD_KAFKA_PURGE_F_QUEUE);
}

}  // namespace tarry::kafka
