// A leader checks a batch in the order that Kafka does: its form, its size, its records, and its producer.

#include <algorithm>
#include <ranges>
#include <utility>

#include "sim/cluster/logs/requests.hpp"

namespace tarry::sim {
namespace {

using protocol::Batch;
using protocol::Produce;

/// Decodes the batch into the last two arguments.
Error decode(std::string_view bytes, Batch& batch, std::vector<Record>& records) {
  try {
    batch = Batch::decode(bytes);
    if (batch.bytes.size() != bytes.size()) return Error::invalid_record;  // A second batch follows.
    if (!batch.has_valid_checksum()) return Error::corrupt_message;
    batch.base_offset = 0;
    records = batch.records();
  } catch (const protocol::MalformedMessage&) {
    return Error::invalid_record;
  }
  const bool is_numbered = std::ranges::equal(
      records, std::views::iota(std::int64_t{0}, std::max<std::int64_t>(batch.end_offset(), 0)), {},
      &Record::offset);
  const bool lacks_sequence = batch.producer.id >= 0 && batch.base_sequence < 0;
  return records.empty() || !is_numbered || lacks_sequence || batch.is_control() ? Error::invalid_record
                                                                                 : Error::none;
}

/// What the topic's settings have against a batch.
Produce::Result check_against(const TopicConfig& config, const ProducedBatch& batch) {
  Produce::Result result{batch.partition};
  if (std::cmp_greater(batch.bytes, config.max_message_bytes))
    return {batch.partition, Error::message_too_large};
  for (const Record& record : batch.records) {
    if (!config.compacts || record.key) continue;
    result.error = Error::invalid_record;
    result.record_errors.push_back({static_cast<std::int32_t>(record.offset)});
  }
  return result;
}

/// Gives the batch and its records the broker's time if the topic wants that, and returns the batch's bytes.
std::string with_timestamps(const Batch& batch, std::vector<Record>& records,
                            std::optional<WallTime> append_time) {
  protocol::BatchHeader header = batch.header();
  header.attributes &= ~protocol::log_append_time_flag;
  header.max_timestamp = -1;
  if (append_time) header.attributes |= protocol::log_append_time_flag;
  for (Record& record : records) {
    if (append_time) record.timestamp = std::chrono::floor<std::chrono::milliseconds>(*append_time);
    header.max_timestamp = std::max(header.max_timestamp, protocol::epoch_milliseconds(record.timestamp));
  }
  const bool is_unchanged =
      header.attributes == batch.attributes && header.max_timestamp == batch.max_timestamp;
  return is_unchanged ? std::string{batch.bytes} : protocol::encode_batch(header, batch.payload);
}

Produce::Result write(Logs& logs, const Logs::Lookup& place, const ClientInfo& client, const Batch& batch,
                      Append append) {
  const auto append_time =
      place.topic->config.uses_append_time ? std::optional{logs.brokers().wall_time()} : std::nullopt;
  const Produce::Result result{
      .index = append.partition,
      .base_offset =
          logs.append(*place.topic, *place.partition, with_timestamps(batch, append.records, append_time)),
      .log_append_time = protocol::epoch_milliseconds(append_time),
      .log_start = place.partition->log.start_offset()};
  if (batch.producer.id >= 0) place.partition->producers[batch.producer.id].remember(batch, result);

  for (Record& record : append.records) record.offset += result.base_offset;
  append.partition_count = place.topic->partition_count();
  append.time = Brokers::now();
  if (batch.is_transactional()) {
    place.partition->unstable.add(batch.producer.id, client, std::move(append));
  } else {
    logs.brokers().observer().appended(client, append);
  }
  return result;
}

/// The answer to a batch that is not to be written: a refusal, or the first answer to one that is in the log.
std::optional<Produce::Result> answer_without_writing(Logs& logs, const Logs::Lookup& place,
                                                      const ClientInfo& client, const Batch& batch,
                                                      const ProducedBatch& produced,
                                                      const AppendChecks& checks) {
  const std::int32_t index = produced.partition;
  if (place.error != Error::none) return Produce::Result{index, place.error};
  const TopicConfig& config = place.topic->config;
  if (Produce::Result refusal = check_against(config, produced); refusal.error != Error::none) {
    logs.brokers().observer().rejected(client, produced, static_cast<std::size_t>(config.max_message_bytes));
    return refusal;
  }
  if (const Error error = checks.faults(produced); error != Error::none) return Produce::Result{index, error};
  if (batch.is_transactional() && !place.partition->log.has_open_transaction(batch.producer.id)) {
    if (const Error error = checks.transaction(produced, batch.producer); error != Error::none)
      return Produce::Result{index, error};
  }
  const auto known = place.partition->producers.find(batch.producer.id);
  if (known == place.partition->producers.end()) return std::nullopt;
  if (std::optional<Produce::Result> first_answer = known->second.find_retry(batch)) return first_answer;
  const bool leaves_transaction =
      !batch.is_transactional() && place.partition->log.has_open_transaction(batch.producer.id);
  const Error error = known->second.check_sequence(batch);
  if (error == Error::none && !leaves_transaction) return std::nullopt;
  return Produce::Result{.index = index,
                         .error = error != Error::none ? error : Error::invalid_txn_state,
                         .log_start = place.partition->log.start_offset()};
}

}  // namespace

Produce::Result append(Logs& logs, const Caller& caller, const std::string& topic,
                       const Produce::Partition& request, const AppendChecks& checks) {
  const Logs::Lookup place = Logs::at_leader(logs.find(topic), request.index, caller.broker);
  Batch batch;
  Append produced{{.topic = topic, .partition = request.index, .bytes = request.batches.bytes.size()}};
  if (const Error error = decode(request.batches.bytes, batch, produced.records); error != Error::none)
    return {request.index, place.error != Error::none ? place.error : error};
  produced.producer_id = batch.producer.id;
  produced.producer_epoch = batch.producer.epoch;
  produced.first_sequence = batch.base_sequence;

  if (std::optional<Produce::Result> answer =
          answer_without_writing(logs, place, caller.client, batch, produced, checks)) {
    if (answer->error != Error::none)
      logs.refused_batches().add({std::move(static_cast<ProducedBatch&>(produced)), Brokers::now()});
    return std::move(*answer);
  }
  const bool knows_producer = place.partition->producers.contains(batch.producer.id);
  for (const RefusedBatch& earlier : logs.refused_batches().take_earlier_than(produced)) {
    if (!knows_producer) logs.brokers().observer().overtaken(caller.client, earlier);
  }
  return write(logs, place, caller.client, batch, std::move(produced));
}

}  // namespace tarry::sim
