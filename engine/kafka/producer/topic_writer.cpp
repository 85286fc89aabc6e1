#include "engine/kafka/producer/topic_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "engine/base/prefetch.hpp"
#include "engine/kafka/message.hpp"
#include "engine/kafka/partition_list.hpp"
#include "engine/os/clocks.hpp"

namespace tarry::kafka {
namespace {

// A broker forgets an idle producer, by default after a day. A partition's gate therefore closes again after
// this long without an acknowledged record.
constexpr Duration ack_valid_for = std::chrono::minutes{10};
// librdkafka means to limit a partition's requests in flight to this, but counts their records.
constexpr std::size_t max_records_in_flight = 5;
// With more records than this, each partition has only one batch in flight. A broker takes a connection's
// requests one at a time, so further small ones would only lengthen its queue.
constexpr std::size_t busy_above_records = 32;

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
  if (known_partitions > self.known_partitions_ && self.known_partitions_.exchange(known_partitions) == 0)
    (*self.context_.wake)();
  Partitioner::Choice choice = self.choice_for(entry);
  if (choice.partitions > known_partitions ||
      (choice.partitions < known_partitions && !entry.producer_record.send.partition_count))
    self.count_mismatch_ = true;
  if (self.count_mismatch_) choice.partitions = 0;
  return choice;
}

void TopicWriter::on_delivery_reports(rd_kafka_event_t& event) {
  // The messages are taken a few at a time, so that their entries can be loaded side by side.
  std::array<const rd_kafka_message_t*, 32> messages{};
  for (std::size_t count = messages.size(); count == messages.size();) {
    count = rd_kafka_event_message_array(&event, messages.data(), messages.size());
    for (const auto* message : std::span{messages}.first(count))
      prefetch_to_write(message->_private, sizeof(Entry));
    for (const auto* message : std::span{messages}.first(count)) on_delivery_report(*message);
  }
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
    Gate& gate = self.gate_of(message.partition);
    gate.last_acked_sent_at = entry.producer_record.sent_at;
    gate.awaits_first_ack = false;
  }
  const std::chrono::milliseconds timestamp{rd_kafka_message_timestamp(&message, nullptr)};
  self.report(entry, error, {message.partition, {message.offset}, WallTime{timestamp}});
}

void TopicWriter::send(ProducerRecord&& producer_record) {
  Entry& entry = slots_.add(std::move(producer_record), *this);
  entries_.push_back(entry);
  if (behind_first_send_.empty() && first_send_ == nullptr) {
    produce_or_hold(entry);
  } else {
    behind_first_send_.push_back(&entry);
    send_waiting();
  }
}

void TopicWriter::send_waiting() {
  if (first_send_ != nullptr && !stopped_) {
    if (known_partitions_ == 0) return;
    Gate& gate = gate_of(partition_for(*first_send_));
    gate.awaits_first_ack = true;
    ++gate.unreported;
    std::exchange(first_send_, nullptr)->passed_gate = &gate;
  }
  while (!reopened_.empty()) {
    Gate& gate = *reopened_.back();
    reopened_.pop_back();
    gate.is_reopened = false;
    release_waiting(gate);
  }
  for (Entry* entry : std::exchange(behind_first_send_, {})) produce_or_hold(*entry);
}

void TopicWriter::release_waiting(Gate& gate) {
  released_.swap(gate.waiting);
  for (Entry* entry : released_) produce_or_hold(*entry);
  released_.clear();
}

void TopicWriter::produce_or_hold(Entry& entry) {
  if (stopped_) {
    report(entry, RD_KAFKA_RESP_ERR__PURGE_QUEUE);
  } else if (!context_.idempotent) {
    produce(entry, os::read_wall_clock());
  } else if (first_send_ != nullptr) {
    behind_first_send_.push_back(&entry);
  } else if (known_partitions_ == 0) {
    first_send_ = &entry;
    produce(entry, os::read_wall_clock());
  } else {
    pass_gate_or_hold(entry);
  }
}

void TopicWriter::pass_gate_or_hold(Entry& entry) {
  const std::int32_t partition = entry.partition ? *entry.partition : partition_for(entry);
  entry.partition = partition;
  Gate& gate = gate_of(partition);
  if (gate.awaits_first_ack || !gate.waiting.empty()) return gate.waiting.push_back(&entry);
  // The caller's time will not do, as its thread may have been preempted since. The record needs a timestamp
  // anyway, and a step of the wall clock can only cost some CPU time here.
  const WallTime now = os::read_wall_clock();
  const bool joins_batch =
      gate.unreported > 0 && now < gate.batch_leaves_at && flushes_ < gate.batch_leaves_with_flush;
  const std::size_t limit = entries_.size() > busy_above_records ? 1 : max_records_in_flight;
  if (!joins_batch && gate.unreported >= limit) return gate.waiting.push_back(&entry);
  if (!joins_batch) {
    gate.batch_leaves_at = now + context_.linger;
    gate.batch_leaves_with_flush = flushes_ + 1;
  }
  gate.awaits_first_ack =
      !gate.last_acked_sent_at || entry.producer_record.sent_at > *gate.last_acked_sent_at + ack_valid_for;
  ++gate.unreported;
  entry.passed_gate = &gate;
  produce(entry, now);
}

void TopicWriter::produce(Entry& entry, WallTime now) {
  const PackedRecord& record = *entry.producer_record.send.record;
  if (record.has_damaged_headers() && !entry.producer_record.send.dead_letter_reason) {
    report(entry, RD_KAFKA_RESP_ERR_INVALID_RECORD);
    (*context_.wake)();
    return;
  }
  const bool may_have_circled =
      *context_.header_adder && record.header_count() > sinks::max_added_headers_of_a_name;
  Headers headers = may_have_circled
                        ? to_headers(sinks::without_oldest_added_headers(record.unpack().headers))
                        : to_headers(record);
  if (const HeaderAdder& add_headers = *context_.header_adder;
      add_headers && !entry.producer_record.omit_headers && !entry.producer_record.store_partition) {
    add_headers(entry.producer_record.send,
                [&](std::string_view name, std::string_view value) { add_header(*headers, name, value); });
  }
  // The record gets a new timestamp. With the source's, the target's retention could delete it at once.
  const Error error =
      kafka::produce(*context_.client, *topic_, record.key(), record.value(), std::move(headers),
                     now.time_since_epoch() / std::chrono::milliseconds{1}, &entry);
  ++produced_count_;
  if (!error) return;
  report(entry, rd_kafka_error_code(error.get()));
  (*context_.wake)();
}

void TopicWriter::report(Entry& entry, rd_kafka_resp_err_t error, core::RecordMetadata metadata) {
  if (&entry == first_send_) first_send_ = nullptr;
  stopped_ = stopped_ || (context_.idempotent && error != RD_KAFKA_RESP_ERR_NO_ERROR);
  if (Gate* gate = entry.passed_gate; gate != nullptr && --gate->unreported < max_records_in_flight &&
                                      !gate->waiting.empty() && !std::exchange(gate->is_reopened, true))
    reopened_.push_back(gate);
  prefetch_to_write(entry.producer_record.send.record.get(), 1);
  context_.reports->push_back({std::move(entry.producer_record), error, metadata});
  entries_.erase(entries_.iterator_to(entry));
  slots_.remove(entry.slot);
}

void TopicWriter::purge() {
  stopped_ = true;
  for (auto& [partition, gate] : gates_) release_waiting(gate);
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
  reopened_.clear();
  gates_ = {};  // If the abort began a new epoch, the brokers know none of its sequence numbers.
  if (const std::int32_t paused = std::exchange(paused_partitions_, 0); paused > 0) {
    rd_kafka_resume_partitions(context_.client,
                               all_partitions(rd_kafka_topic_name(topic_.get()), paused).get());
  }
}

std::optional<SteadyTime> TopicWriter::oldest_send() const {
  return entries_.empty() ? std::nullopt : std::optional{entries_.front().producer_record.sent_at};
}

Partitioner::Choice TopicWriter::choice_for(const Entry& entry) const {
  const core::Send& send = entry.producer_record.send;
  return {send.partition_count.value_or(initial_partitions_), keyless_seed(send.id, context_.ordering),
          entry.partition ? entry.partition : entry.producer_record.store_partition};
}

TopicWriter::Gate& TopicWriter::gate_of(std::int32_t partition) {
  const PartitionId id{partition};
  return gates_.contains(id) ? gates_.at(id) : gates_.try_emplace(id).first->second;
}

std::int32_t TopicWriter::partition_for(const Entry& entry) const {
  return context_.partitioner->partition_for(entry.producer_record.send.record->key(), choice_for(entry));
}

}  // namespace tarry::kafka
