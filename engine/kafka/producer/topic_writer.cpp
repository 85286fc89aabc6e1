#include "engine/kafka/producer/topic_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/kafka/message.hpp"
#include "engine/kafka/queries.hpp"

namespace tarry::kafka {
namespace {

// A broker forgets an idle producer, by default after a day.
constexpr Duration remembered_for = std::chrono::minutes{10};

/// Neighbours stay together, to share a batch or, where the partition is what has an order, to keep it.
std::uint64_t place_without_key(const SendId& send_id, Ordering ordering) {
  constexpr std::int64_t run_length = 64;
  const std::int64_t run = ordering == Ordering::partition ? 0 : send_id.offset.value / run_length;
  return static_cast<std::uint64_t>(static_cast<std::int32_t>(send_id.partition) + run);
}

rd_kafka_topic_conf_t* with_compression(rd_kafka_t& client) {
  rd_kafka_topic_conf_t* conf = rd_kafka_default_topic_conf_dup(&client);
  rd_kafka_topic_conf_set(conf, "compression.codec", "lz4", nullptr, 0);
  return conf;
}

}  // namespace

TopicWriter::TopicWriter(const std::string& topic, const Wiring& wiring, bool compressed)
    : wiring_{wiring},
      topic_{rd_kafka_topic_new(wiring.client, topic.c_str(),
                                compressed ? with_compression(*wiring.client) : nullptr)} {
  if (topic_) return;
  throw ConfigError{
      fmt::format("librdkafka refuses the topic {}: {}", topic, rd_kafka_err2str(rd_kafka_last_error()))};
}

Partitioner::Choice TopicWriter::place(std::int32_t known, void* message) {
  const Entry& entry = *static_cast<const Entry*>(message);
  TopicWriter& self = *entry.outlet;
  if (self.placing_ == 0) self.placing_ = known;
  if (self.known_.exchange(std::max(self.known_.load(), known)) == 0) (*self.wiring_.wake)();
  Partitioner::Choice choice = self.choice_for(entry.producer_record);
  if (choice.partitions > known || (choice.partitions < known && !entry.producer_record.send.partition_count))
    self.outdated_ = true;
  if (self.outdated_) choice.partitions = 0;
  return choice;
}

void TopicWriter::take(const rd_kafka_message_t& message) {
  Entry& entry = *static_cast<Entry*>(message._private);
  TopicWriter& self = *entry.outlet;
  if (message.err == RD_KAFKA_RESP_ERR_NO_ERROR) {
    FirstAckGate& door = self.doors_[message.partition];
    door.proven_at = entry.producer_record.sent_at;
    door.opening = false;
    // They are older than any that waits behind the scout.
    self.pending_.insert(self.pending_.begin(), door.waiting.begin(), door.waiting.end());
    door.waiting.clear();
  }
  const std::chrono::milliseconds timestamp{rd_kafka_message_timestamp(&message, nullptr)};
  self.report(entry, message.err, {message.partition, {message.offset}, WallTime{timestamp}});
}

void TopicWriter::send(ProducerRecord producer_record) {
  const auto entry = entries_.insert(entries_.end(), {std::move(producer_record), this});
  entry->self = entry;
  if (pending_.empty() && scout_ == nullptr) {
    admit(*entry);
  } else {
    pending_.push_back(&*entry);
    advance();
  }
}

void TopicWriter::advance() {
  if (scout_ != nullptr && !broken_) {
    if (known_ == 0) return;
    door_of(*std::exchange(scout_, nullptr)).opening = true;
  }
  for (Entry* entry : std::exchange(pending_, {})) admit(*entry);
}

void TopicWriter::admit(Entry& entry) {
  if (broken_) {
    report(entry, RD_KAFKA_RESP_ERR__PURGE_QUEUE);
  } else if (!wiring_.sequenced) {
    produce(entry);
  } else if (scout_ != nullptr) {
    pending_.push_back(&entry);
  } else if (known_ == 0) {
    scout_ = &entry;
    produce(entry);
  } else if (FirstAckGate& door = door_of(entry); door.opening) {
    door.waiting.push_back(&entry);
  } else {
    door.opening = !door.proven_at || entry.producer_record.sent_at > *door.proven_at + remembered_for;
    produce(entry);
  }
}

void TopicWriter::produce(Entry& entry) {
  const Record& record = *entry.producer_record.send.record;
  Headers headers = to_headers(record.headers);
  if (const HeaderAdder& add_headers = *wiring_.header_adder;
      add_headers && !entry.producer_record.bare && !entry.producer_record.store_partition) {
    add_headers(entry.producer_record.send,
                [&](std::string_view name, std::string_view value) { add_header(*headers, name, value); });
  }
  // A fresh timestamp, since the source's could make the target's retention delete the record at once.
  const Error error = kafka::produce(*wiring_.client, *topic_, record, std::move(headers), 0, &entry);
  ++produced_;
  if (!error) return;
  report(entry, rd_kafka_error_code(error.get()));
  (*wiring_.wake)();
}

void TopicWriter::report(Entry& entry, rd_kafka_resp_err_t error, core::RecordMetadata metadata) {
  if (&entry == scout_) scout_ = nullptr;
  broken_ = broken_ || (wiring_.sequenced && error != RD_KAFKA_RESP_ERR_NO_ERROR);
  wiring_.reports->push_back({std::move(entry.producer_record), error, metadata});
  entries_.erase(entry.self);
}

void TopicWriter::withdraw() {
  broken_ = true;
  for (auto& [partition, door] : doors_) {
    for (Entry* entry : std::exchange(door.waiting, {})) admit(*entry);
  }
  advance();
  // Requests on the wire are left to finish, so that their outcome is known. One that is refused goes
  // back to the queue, and the pause keeps it from being sent again ahead of those purged before it.
  if (const std::int32_t known = known_; std::exchange(paused_, known) != known) {
    rd_kafka_pause_partitions(wiring_.client, all_partitions(rd_kafka_topic_name(topic_.get()), known).get());
  }
}

std::optional<SteadyTime> TopicWriter::oldest_send() const {
  return entries_.empty() ? std::nullopt : std::optional{entries_.front().producer_record.sent_at};
}

Partitioner::Choice TopicWriter::choice_for(const ProducerRecord& producer_record) const {
  const core::Send& send = producer_record.send;
  return {send.partition_count.value_or(placing_), place_without_key(send.id, wiring_.ordering),
          producer_record.store_partition};
}

TopicWriter::FirstAckGate& TopicWriter::door_of(const Entry& entry) {
  return doors_[wiring_.partitioner->choose(entry.producer_record.send.record->key,
                                            choice_for(entry.producer_record))];
}

}  // namespace tarry::kafka
