#include "engine/kafka/store/restorer.hpp"

#include <algorithm>

#include "engine/formats/store_record.hpp"
#include "engine/kafka/message.hpp"
#include "engine/kafka/properties.hpp"
#include "engine/kafka/queries.hpp"
#include "engine/kafka/store/bad_store_record.hpp"
#include "engine/os/log.hpp"

namespace tarry::kafka {

Duration Restorer::step(os::WorkerQueues<Request, Reply>& queues) {
  for (const core::Restore& restore : queues.take_requests()) {
    for (const core::StoreAssignment& store_assignment : restore.store_assignments) {
      PartitionRestore& store_partition = store_partitions_[store_assignment.store_partition];
      store_partition.replies.insert_or_assign(store_assignment.partition, UnfinishedReply{store_assignment});
      store_partition.end.reset();
    }
  }
  if (store_partitions_.empty()) {
    consumer_.reset();
    return until_woken;
  }
  try {
    begin_reading(queues.wake_job());
  } catch (const QueryError& error) {
    log::warn("{}: {}", settings_.route.name, error.what());
  }

  const auto finish = [&](auto store_partition) {
    consumer_->stop(store_partition->first);
    for (auto& [partition, reply] : store_partition->second.replies)
      queues.add_reply({reply.store_assignment, std::move(reply.index).build()});
    return store_partitions_.erase(store_partition);
  };
  for (auto store_partition = store_partitions_.begin(); store_partition != store_partitions_.end();)
    store_partition =
        store_partition->second.end == Offset{} ? finish(store_partition) : std::next(store_partition);
  for (int taken = 0; taken < max_polls_per_step && !store_partitions_.empty(); ++taken) {
    const std::optional<AssignedConsumer::Progress> progress = consumer_->poll();
    if (!progress) return std::chrono::milliseconds{200};
    const auto store_partition = store_partitions_.find(progress->partition);
    if (store_partition == store_partitions_.end() || !store_partition->second.end) continue;
    if (progress->message != nullptr) apply_record(store_partition->second, *progress->message);
    if (progress->next >= store_partition->second.end) finish(store_partition);
  }
  return Duration::zero();
}

void Restorer::begin_reading(WakeFn& wake) {
  const Route& route = settings_.route;
  std::vector<PartitionId> unread;
  for (const auto& [partition, store_partition] : store_partitions_) {
    if (!store_partition.end) unread.push_back(PartitionId{partition});
  }
  if (unread.empty()) return;
  if (!consumer_)
    consumer_ = std::make_unique<AssignedConsumer>(
        restorer_conf(route, settings_.properties, settings_.prefetch_bytes), route.store, wake);
  // The end offset must include all that the previous owner committed, even if a transaction is still open
  // before it.
  if (!end_offsets_) end_offsets_ = std::make_unique<EndOffsetReader>(settings_, route.store);
  end_offsets_->find_leaders();
  const std::map<PartitionId, Offset> ends = end_offsets_->read(unread);
  for (const auto& [partition, end] : ends) {
    PartitionRestore& store_partition = store_partitions_.at(static_cast<std::int32_t>(partition));
    store_partition.end = end;
    for (auto& [id, reply] : store_partition.replies) reply.index = {};
    if (end > Offset{}) consumer_->start(static_cast<std::int32_t>(partition), {});
  }
  if (ends.size() == unread.size()) end_offsets_.reset();
}

void Restorer::apply_record(PartitionRestore& store_partition, const rd_kafka_message_t& message) {
  try {
    const std::optional<formats::StoreKey> key = formats::decode_store_key(key_of(message));
    if (!key) {
      if (!std::exchange(warned_of_foreign_records_, true))
        log::warn("{}: ignoring records in {} that Tarry did not write", settings_.route.name,
                  settings_.route.store);
      return;
    }
    const auto reply = store_partition.replies.find(key->partition);
    if (reply == store_partition.replies.end()) return;
    if (message.payload == nullptr) {
      reply->second.index.erase(key->schedule_key, {message.offset});
      return;
    }
    ScheduleEntry entry = formats::decode_store_entry(key->schedule_key, value_of(message), {message.offset});
    // A record that was unreadable is stored without a due time. The route's header format may have been
    // corrected since, so read the headers again. A cancel can then find the record.
    if (entry.key.due == Timestamp{})
      entry.cancel_key =
          header_format_.read(formats::decode_store_record(entry.key, value_of(message))).cancel_key;
    reply->second.index.put(entry);
  } catch (const formats::LaterVersionError& error) {
    // It may end or replace any schedule in this store partition.
    log_bad_store_record(settings_.route, message, error,
                         "the schedules in that partition wait for an upgrade");
    store_partition.end = all_offsets.end;
    consumer_->stop(message.partition);
  } catch (const formats::StoreError& error) {
    log_bad_store_record(settings_.route, message, error);
  }
}

}  // namespace tarry::kafka
