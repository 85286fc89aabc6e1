#include "engine/commands/pending_schedules.hpp"

#include <deque>

#include "engine/formats/store_record.hpp"
#include "engine/kafka/message.hpp"
#include "engine/kafka/store/bad_store_record.hpp"

namespace tarry::commands {
namespace {

constexpr Offset only_in_source{-1};

/// A cancel or a replacement that the route has yet to take in.
struct UnreadCancel {
  CancelKey cancel_key;
  PartitionId partition;
  Offset offset;
  Timestamp timestamp;
  bool is_replacement;

  [[nodiscard]] bool ends(PartitionId id, const ScheduleKey& key) const {
    if (id == partition) return key.offset < offset;
    return is_replacement ? key.timestamp < timestamp : key.timestamp <= timestamp;
  }
};

void extend(kafka::Ranges& ranges, PartitionId partition, Offset offset) {
  OffsetRange& range = ranges.try_emplace(partition, OffsetRange{offset, offset}).first->second;
  range = {std::min(range.begin, offset), std::max(range.end, offset + 1)};
}

/// Empty for a record that Tarry did not write, and for a damaged one. `read_store` reports those.
std::optional<formats::StoreKey> intact_key_of(const rd_kafka_message_t& message) {
  try {
    return formats::decode_store_key(kafka::key_of(message));
  } catch (const formats::StoreError&) {
    return std::nullopt;
  }
}

}  // namespace

// The checkpoints are read first. Whatever they have passed is in the store by then.
PendingSchedules::PendingSchedules(RouteClient& client)
    : client_{&client},
      header_format_{formats::header_format_of(client.route())},
      checkpoints_{client.checkpoints()} {
  // Later records may have fired by the time that the store is read.
  const kafka::Ranges uncommitted = client.uncommitted_ranges(checkpoints_);
  read_store();
  read_source(uncommitted);
  leave_out_cancelled_by_operator();
}

void PendingSchedules::read_store() {
  const Route& route = client_->route();
  if (!client_->exists(route.store)) return;
  const auto apply = [&](const rd_kafka_message_t& message) {
    try {
      const std::optional<formats::StoreKey> key = formats::decode_store_key(kafka::key_of(message));
      if (!key) return;
      store_partitions_[key->partition] = PartitionId{message.partition};
      core::ScheduleIndex& index = indexes_[key->partition];
      if (message.payload == nullptr) return index.erase(key->schedule_key);
      index.put(formats::decode_store_entry(key->schedule_key, kafka::value_of(message), {message.offset}));
    } catch (const formats::StoreError& error) {
      kafka::log_bad_store_record(route, message, error);
    }
  };
  client_->read(route.store, client_->log_ranges(route.store), apply,
                RouteClient::OpenTransaction::is_awaited);
}

void PendingSchedules::read_source(const kafka::Ranges& uncommitted) {
  const Route& route = client_->route();
  std::deque<UnreadCancel> cancels;
  client_->read(route.from, uncommitted, [&](const rd_kafka_message_t& message) {
    const PartitionId id{message.partition};
    Record record = kafka::to_record(message);
    if (!take_redrive_mark(record, route)) return;
    const formats::ScheduleRequest request = header_format_.read(record);
    const ScheduleKey key{request.due, record.offset, timestamp_of(record)};
    if (request.cancel_key != no_cancel_key && request.parse_error.empty())
      cancels.push_back({request.cancel_key, id, key.offset, key.timestamp, !request.is_cancel});
    if (!request.is_cancel && find(id, key) == nullptr)
      indexes_[id].put({key, only_in_source, request.cancel_key});
  });
  for (auto& [id, index] : indexes_) {
    for (const UnreadCancel& cancel : cancels) {
      for (const ScheduleKey& key : index.with_cancel_key(cancel.cancel_key)) {
        if (cancel.ends(id, key)) index.erase(key);
      }
    }
  }
}

void PendingSchedules::leave_out_cancelled_by_operator() {
  const core::CommandLog commands = client_->commands();
  for (auto& [id, index] : indexes_) {
    for (const auto& [position, command] : commands.about(id)) {
      if (command.kind == RouteCommand::Kind::cancel) index.erase(command.record);
    }
  }
}

void PendingSchedules::read_records(const Filter& is_wanted, const Visitor& visit) {
  const Route& route = client_->route();
  kafka::Ranges in_store;
  kafka::Ranges in_source;
  for (const auto& [id, index] : indexes_) {
    for_each_entry(index, [&, partition = id](const ScheduleEntry& entry) {
      if (!is_wanted(partition, entry.key)) return;
      if (entry.store_offset == only_in_source) return extend(in_source, partition, entry.key.offset);
      extend(in_store, store_partitions_.at(partition), entry.store_offset);
    });
  }
  const auto is_wanted_at = [&](PartitionId partition, const ScheduleKey& key, Offset store_offset) {
    const ScheduleEntry* entry = find(partition, key);
    return entry != nullptr && entry->store_offset == store_offset && is_wanted(partition, key);
  };
  client_->read(route.store, in_store, [&](const rd_kafka_message_t& message) {
    const std::optional<formats::StoreKey> key = intact_key_of(message);
    if (key && is_wanted_at(key->partition, key->schedule_key, {message.offset}))
      visit(key->partition, key->schedule_key,
            formats::decode_store_record(key->schedule_key, kafka::value_of(message)));
  });
  client_->read(route.from, in_source, [&](const rd_kafka_message_t& message) {
    const Record record = kafka::to_record(message);
    const ScheduleKey key{header_format_.read(record).due, record.offset, timestamp_of(record)};
    if (is_wanted_at(PartitionId{message.partition}, key, only_in_source))
      visit(PartitionId{message.partition}, key, record);
  });
}

const ScheduleEntry* PendingSchedules::find(PartitionId partition, const ScheduleKey& key) const {
  const auto index = indexes_.find(partition);
  return index == indexes_.end() ? nullptr : index->second.find(key);
}

}  // namespace tarry::commands
