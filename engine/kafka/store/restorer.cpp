#include "engine/kafka/store/restorer.hpp"

#include <algorithm>

#include "engine/formats/store_record.hpp"
#include "engine/kafka/message.hpp"
#include "engine/kafka/properties.hpp"
#include "engine/kafka/queries.hpp"
#include "engine/os/log.hpp"

namespace tarry::kafka {

Duration Restorer::step(os::WorkerQueues<Request, Answer>& queues) {
  for (const core::Restore& restore : queues.take_requests()) {
    for (const core::StoreAssignment& store_assignment : restore.store_assignments) {
      Shelf& store_partition = store_partitions_[store_assignment.store_partition];
      store_partition.holders.insert_or_assign(store_assignment.partition,
                                               core::Restored{store_assignment, {}});
      store_partition.end.reset();
    }
  }
  if (store_partitions_.empty()) {
    reader_.reset();
    return until_woken;
  }
  try {
    begin_reading(queues.bell());
  } catch (const QueryError& error) {
    log::warn("{}: {}", settings_.route.name, error.what());
  }

  const auto hand_in = [&](auto store_partition) {
    for (auto& [partition, restored] : store_partition->second.holders) queues.answer(std::move(restored));
    reader_->stop(store_partition->first);
    return store_partitions_.erase(store_partition);
  };
  for (auto store_partition = store_partitions_.begin(); store_partition != store_partitions_.end();)
    store_partition =
        store_partition->second.end == Offset{} ? hand_in(store_partition) : std::next(store_partition);
  for (int taken = 0; taken < steps_in_a_row && !store_partitions_.empty(); ++taken) {
    const std::optional<AssignedConsumer::Step> step = reader_->poll();
    if (!step) return std::chrono::milliseconds{200};
    const auto store_partition = store_partitions_.find(step->partition);
    if (store_partition == store_partitions_.end() || !store_partition->second.end) continue;
    if (step->message != nullptr) take_in(store_partition->second, *step->message);
    if (step->next >= store_partition->second.end) hand_in(store_partition);
  }
  return Duration::zero();
}

void Restorer::begin_reading(WakeFn& bell) {
  const Route& route = settings_.route;
  std::vector<PartitionId> unread;
  for (const auto& [partition, store_partition] : store_partitions_) {
    if (!store_partition.end) unread.push_back(PartitionId{partition});
  }
  if (unread.empty()) return;
  if (!reader_)
    reader_ = std::make_unique<AssignedConsumer>(
        restorer_conf(route, settings_.properties, settings_.prefetch_bytes), route.store, bell);
  if (!observer_) {
    // What the last owner committed may lie behind a transaction that is still open.
    observer_ =
        make_client(RD_KAFKA_CONSUMER, offset_query_conf(route, settings_.properties, "read_uncommitted"));
    await_brokers(*observer_, route.store);
  }
  discard_events(*observer_);
  for (const auto& [partition, end] : read_end_offsets(*observer_, *list_of(route.store, unread))) {
    Shelf& store_partition = store_partitions_.at(static_cast<std::int32_t>(partition));
    store_partition.end = end;
    for (auto& [id, restored] : store_partition.holders) restored.index = {};
    if (end > Offset{}) reader_->start(static_cast<std::int32_t>(partition), {});
  }
  observer_.reset();
}

void Restorer::take_in(Shelf& store_partition, const rd_kafka_message_t& message) {
  try {
    const std::optional<formats::StoreKey> key = formats::decode_key(key_of(message));
    if (!key) {
      if (!std::exchange(met_stranger_, true))
        log::warn("{}: ignoring records in {} that Tarry did not write", settings_.route.name,
                  settings_.route.store);
      return;
    }
    const auto holder = store_partition.holders.find(key->partition);
    if (holder == store_partition.holders.end()) return;
    if (message.payload == nullptr) {
      holder->second.index.erase(key->schedule_key);
      return;
    }
    ScheduleEntry entry = formats::decode_entry(key->schedule_key, value_of(message), {message.offset});
    // If the route has been corrected since it found this unreadable, a cancel must find it by its true name.
    if (entry.key.due == Timestamp{})
      entry.cancel_key = header_format_.read(formats::decode_record(entry.key, value_of(message))).cancel_key;
    holder->second.index.put(entry);
  } catch (const formats::StoreError& error) {
    throw_unreadable(settings_.route, message, error);
  }
}

void throw_unreadable(const Route& route, const rd_kafka_message_t& message, const std::exception& cause) {
  throw std::runtime_error{
      fmt::format("cannot read {}/{}/{}: {}", route.store, message.partition, message.offset, cause.what())};
}

}  // namespace tarry::kafka
