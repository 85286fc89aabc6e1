#include "engine/kafka/producer/topic_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/kafka/message.hpp"
#include "engine/kafka/partition_list.hpp"

namespace tarry::kafka {
namespace {

// A broker forgets an idle producer, by default after a day. A partition's gate therefore closes again after
// this long without an acknowledged record.
constexpr Duration ack_valid_for = std::chrono::minutes{10};

/// Spreads records without a key over the target's partitions. Runs of consecutive offsets stay together, so
/// that they share a batch. With partition order, a whole source partition stays together.
std::uint64_t keyless_seed(const SendId& send_id, Ordering ordering) {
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

TopicWriter::TopicWriter(const std::string& topic, const Context& context, bool compressed)
    : context_{context},
      topic_{rd_kafka_topic_new(context.client, topic.c_str(),
                                compressed ? with_compression(*context.client) : nullptr)} {
  if (topic_) return;
  throw ConfigError{
      fmt::format("librdkafka refuses the topic {}: {}", topic, rd_kafka_err2str(rd_kafka_last_error()))};
}

Partitioner::Choice TopicWriter::choose_partition(std::int32_t known_partitions, void* message) {
  const Entry& entry = *static_cast<const Entry*>(message);
  TopicWriter& self = *entry.writer;
  if (self.initial_partitions_ == 0) self.initial_partitions_ = known_partitions;
  if (self.known_partitions_.exchange(std::max(self.known_partitions_.load(), known_partitions)) == 0)
    (*self.context_.wake)();
  Partitioner::Choice choice = self.choice_for(entry.producer_record);
  if (choice.partitions > known_partitions ||
      (choice.partitions < known_partitions && !entry.producer_record.send.partition_count))
    self.count_mismatch_ = true;
  if (self.count_mismatch_) choice.partitions = 0;
  return choice;
}

void TopicWriter::on_delivery_report(const rd_kafka_message_t& message) {
  Entry& entry = *static_cast<Entry*>(message._private);
  TopicWriter& self = *entry.writer;
  // librdkafka takes a batch for written if a later one is. That is wrong if the topic was made anew in
  // between.
  const bool is_only_inferred = message.err == RD_KAFKA_RESP_ERR_NO_ERROR && message.offset < 0;
  const rd_kafka_resp_err_t error =
      is_only_inferred ? RD_KAFKA_RESP_ERR_OUT_OF_ORDER_SEQUENCE_NUMBER : message.err;
  if (error == RD_KAFKA_RESP_ERR_NO_ERROR) {
    FirstAckGate& gate = self.gates_[message.partition];
    gate.last_acked_sent_at = entry.producer_record.sent_at;
    gate.awaiting_ack = false;
    // These records are older than any that is already pending, so they go first.
    self.pending_.insert(self.pending_.begin(), gate.waiting.begin(), gate.waiting.end());
    gate.waiting.clear();
  }
  const std::chrono::milliseconds timestamp{rd_kafka_message_timestamp(&message, nullptr)};
  self.report(entry, error, {message.partition, {message.offset}, WallTime{timestamp}});
}

void TopicWriter::send(ProducerRecord producer_record) {
  const auto entry = entries_.insert(entries_.end(), {std::move(producer_record), this});
  entry->self = entry;
  if (pending_.empty() && first_send_ == nullptr) {
    produce_or_hold(*entry);
  } else {
    pending_.push_back(&*entry);
    send_waiting();
  }
}

void TopicWriter::send_waiting() {
  if (first_send_ != nullptr && !stopped_) {
    if (known_partitions_ == 0) return;
    gate_for(*std::exchange(first_send_, nullptr)).awaiting_ack = true;
  }
  for (Entry* entry : std::exchange(pending_, {})) produce_or_hold(*entry);
}

void TopicWriter::produce_or_hold(Entry& entry) {
  if (stopped_) {
    report(entry, RD_KAFKA_RESP_ERR__PURGE_QUEUE);
  } else if (!context_.idempotent) {
    produce(entry);
  } else if (first_send_ != nullptr) {
    pending_.push_back(&entry);
  } else if (known_partitions_ == 0) {
    first_send_ = &entry;
    produce(entry);
  } else if (FirstAckGate& gate = gate_for(entry); gate.awaiting_ack) {
    gate.waiting.push_back(&entry);
  } else {
    gate.awaiting_ack =
        !gate.last_acked_sent_at || entry.producer_record.sent_at > *gate.last_acked_sent_at + ack_valid_for;
    produce(entry);
  }
}

void TopicWriter::produce(Entry& entry) {
  const Record& record = *entry.producer_record.send.record;
  if (record.has_damaged_headers && !entry.producer_record.send.dead_letter_reason) {
    report(entry, RD_KAFKA_RESP_ERR_INVALID_RECORD);
    (*context_.wake)();
    return;
  }
  const bool may_have_circled =
      *context_.header_adder && record.headers.size() > sinks::max_added_headers_of_a_name;
  Headers headers = may_have_circled ? to_headers(sinks::without_oldest_added_headers(record.headers))
                                     : to_headers(record.headers);
  if (const HeaderAdder& add_headers = *context_.header_adder;
      add_headers && !entry.producer_record.omit_headers && !entry.producer_record.store_partition) {
    add_headers(entry.producer_record.send,
                [&](std::string_view name, std::string_view value) { add_header(*headers, name, value); });
  }
  // The record gets a new timestamp. With the source's, the target's retention could delete it at once.
  const Error error = kafka::produce(*context_.client, *topic_, record, std::move(headers), 0, &entry);
  ++produced_count_;
  if (!error) return;
  report(entry, rd_kafka_error_code(error.get()));
  (*context_.wake)();
}

void TopicWriter::report(Entry& entry, rd_kafka_resp_err_t error, core::RecordMetadata metadata) {
  if (&entry == first_send_) first_send_ = nullptr;
  stopped_ = stopped_ || (context_.idempotent && error != RD_KAFKA_RESP_ERR_NO_ERROR);
  context_.reports->push_back({std::move(entry.producer_record), error, metadata});
  entries_.erase(entry.self);
}

void TopicWriter::purge() {
  stopped_ = true;
  for (auto& [partition, gate] : gates_) {
    for (Entry* entry : std::exchange(gate.waiting, {})) produce_or_hold(*entry);
  }
  send_waiting();
  // Requests in flight are left to finish, so that their results are known. librdkafka puts a refused request
  // back in its queue. The pause keeps it from being sent again, ahead of earlier records that were purged.
  if (const std::int32_t known_partitions = known_partitions_;
      std::exchange(paused_partitions_, known_partitions) != known_partitions) {
    rd_kafka_pause_partitions(context_.client,
                              all_partitions(rd_kafka_topic_name(topic_.get()), known_partitions).get());
  }
}

void TopicWriter::restart() {
  stopped_ = false;
  gates_.clear();  // If the abort began a new epoch, the brokers know none of its sequence numbers.
  if (const std::int32_t paused = std::exchange(paused_partitions_, 0); paused > 0) {
    rd_kafka_resume_partitions(context_.client,
                               all_partitions(rd_kafka_topic_name(topic_.get()), paused).get());
  }
}

std::optional<SteadyTime> TopicWriter::oldest_send() const {
  return entries_.empty() ? std::nullopt : std::optional{entries_.front().producer_record.sent_at};
}

Partitioner::Choice TopicWriter::choice_for(const ProducerRecord& producer_record) const {
  const core::Send& send = producer_record.send;
  return {send.partition_count.value_or(initial_partitions_), keyless_seed(send.id, context_.ordering),
          producer_record.store_partition};
}

TopicWriter::FirstAckGate& TopicWriter::gate_for(const Entry& entry) {
  return gates_[context_.partitioner->partition_for(entry.producer_record.send.record->key,
                                                    choice_for(entry.producer_record))];
}

}  // namespace tarry::kafka
