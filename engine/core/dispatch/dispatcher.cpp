// How the Dispatcher chooses the next send. dispatcher_results.cpp handles the results.

#include "engine/core/dispatch/dispatcher.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "engine/base/assert.hpp"

namespace tarry::core {

void Dispatcher::add_partition(AssignmentKey key, std::map<Offset, Failures> failing) {
  const auto [partition, is_new] = partitions_.try_emplace(key);
  TARRY_ASSERT(is_new);
  partition->second.failing = std::move(failing);
}

void Dispatcher::stop_partition(AssignmentKey key) {
  partitions_.at(key).state = PartitionQueues::State::stopped;
}

void Dispatcher::remove_partition(AssignmentKey key) {
  const auto partition = partitions_.find(key);
  TARRY_ASSERT(partition != partitions_.end());
  partition->second.state = PartitionQueues::State::removed;
  erase_if_drained(partition);
}

void Dispatcher::erase_if_drained(Partitions::iterator partition) {
  if (!partition->second.in_flight.empty()) return;
  const PartitionId id = partition->first.first;
  const auto next = partitions_.erase(partition);
  // A later assignment of the same partition has been waiting for this one.
  if (next != partitions_.end() && next->first.first == id) recheck(next->first, all_offsets);
}

void Dispatcher::enqueue(const SendId& send_id, std::shared_ptr<const Record> record, WallTime due,
                         const std::string& dead_letter_reason) {
  TARRY_ASSERT(send_id.offset == record->offset);
  PartitionQueues& partition = partitions_.at(key_of(send_id));
  const OrderedQueueId id = dead_letter_reason.empty() ? queue_of(*record) : queue_for_only(*record);
  OrderedQueue& queue = partition.queues[id];
  const bool failed_before = partition.failing.contains(send_id.offset);
  const auto entry = queue.entries.insert(queue.entries.end(), {std::move(record), due, failed_before});
  if (!dead_letter_reason.empty())
    entry->dead_letter_reason = std::make_unique<const std::string>(dead_letter_reason);
  if (!partition.skips.empty()) mark_if_skipped(partition, *entry);
  if (queue.next_to_send != queue.entries.end()) return;
  queue.next_to_send = entry;
  schedule_next(key_of(send_id), id, queue);
}

bool Dispatcher::withdraw(const SendId& send_id, const Record& record) {
  PartitionQueues& partition = partitions_.at(key_of(send_id));
  if (partition.in_flight.contains(send_id.offset.value)) return false;
  partition.failing.erase(send_id.offset);
  partition.blocked.erase(send_id.offset);
  const OrderedQueueId id =
      partition.queues.contains(queue_for_only(record)) ? queue_for_only(record) : queue_of(record);
  OrderedQueue& queue = partition.queues.at(id);
  const auto entry =
      std::ranges::find(queue.entries, &record, [](const Entry& each) { return each.record.get(); });
  TARRY_ASSERT(entry != queue.entries.end());
  const bool was_next = entry == queue.next_to_send;
  if (was_next) ++queue.next_to_send;
  queue.entries.erase(entry);
  if (queue.entries.empty()) {
    partition.queues.erase(id);
  } else if (was_next) {
    schedule_next(key_of(send_id), id, queue);
  }
  return true;
}

void Dispatcher::skip(AssignmentKey key, Offset offset, Timestamp timestamp, GiveUp how) {
  PartitionQueues& partition = partitions_.at(key);
  partition.skips.insert_or_assign(offset, Skip{timestamp, how});
  for (auto& [id, queue] : partition.queues) {
    const auto entry =
        std::ranges::find(queue.entries, offset, [](const Entry& each) { return each.record->offset; });
    if (entry == queue.entries.end()) continue;
    mark_if_skipped(partition, *entry);
    if (entry->skip && entry == queue.next_to_send) schedule_next(key, id, queue);
  }
}

void Dispatcher::mark_if_skipped(const PartitionQueues& partition, Entry& entry) {
  const auto found = partition.skips.find(entry.record->offset);
  if (found == partition.skips.end() || found->second.timestamp != timestamp_of(*entry.record)) return;
  if (found->second.how == GiveUp::drop || !entry.dead_letter_reason) entry.skip = found->second.how;
}

void Dispatcher::recheck(AssignmentKey key, OffsetRange offsets) {
  std::map<Offset, QueueRef>& gated = partitions_.at(key).gated;
  for (auto each = gated.lower_bound(offsets.begin); each != gated.end() && each->first < offsets.end;
       each = gated.erase(each)) {
    if (const OrderedQueue* queue = resolve(each->second)) {
      first_attempts_.push({queue->next_to_send->due, each->second});
    }
  }
}

std::optional<Send> Dispatcher::next(Now now, const Gate& gate) {
  while (has_free_call()) {
    const std::optional<QueueRef> due = pop_due(now);
    if (!due) break;
    const Entry& entry = *resolve(*due)->next_to_send;
    if (entry.skip) {
      if (std::optional<Send> send = try_send(*due, gate)) return send;
    } else if (!settings_.concurrency && needs_isolation(entry)) {
      wait_for_isolated_slot(*due, entry);
    } else if (is_for_dead_letter_transaction(entry)) {
      dead_letters_waiting_.push_back(*due);
    } else if (entry.isolated && !allows_retry()) {
      retries_.push({now.steady, *due});  // A retry that had no backoff, such as one of an earlier owner.
    } else if (std::optional<Send> send = try_send(*due, gate)) {
      return send;
    }
  }
  return settings_.transactional ? std::nullopt : next_isolated(gate);
}

// A record that only shared a refused batch, and is unlike the refused records, need not wait for a burst of
// them.
void Dispatcher::wait_for_isolated_slot(const QueueRef& ref, const Entry& entry) {
  const bool goes_first = in_burst_of_refusals() && entry.isolated &&
                          !is_like_refused_records(*entry.record) &&
                          !failing(key_of(ref.send_id)).contains(ref.send_id.offset);
  isolated_waiting_.insert(goes_first ? isolated_waiting_.begin() : isolated_waiting_.end(), ref);
}

std::optional<Send> Dispatcher::next_isolated(const Gate& gate) {
  while (!isolated_waiting_.empty() && has_free_isolated_slot()) {
    const QueueRef ref = isolated_waiting_.front();
    isolated_waiting_.pop_front();
    if (std::optional<Send> send = try_send(ref, gate)) return send;
  }
  return std::nullopt;
}

std::optional<Send> Dispatcher::next_dead_letter(const Gate& gate) {
  while (!dead_letters_waiting_.empty()) {
    const QueueRef ref = dead_letters_waiting_.front();
    dead_letters_waiting_.pop_front();
    if (std::optional<Send> send = try_send(ref, gate)) return send;
  }
  return std::nullopt;
}

std::optional<Duration> Dispatcher::time_to_next(Now now) const {
  if (!has_free_call()) return std::nullopt;
  if (!isolated_waiting_.empty() && has_free_isolated_slot()) return Duration::zero();
  if (!dead_letters_waiting_.empty()) return Duration::zero();
  std::optional<Duration> wait;
  if (const auto allowed_at = probe_allows_retry_at(); allowed_at && !retries_.empty() && allows_retry())
    wait = std::max(retries_.top().at, *allowed_at) - now.steady;
  const std::optional<SteadyTime> allowed_at = probe_allows_first_attempt_at();
  if (first_attempts_.empty() || !allowed_at) return wait;
  const Duration until_due =
      settings_.enqueued_when_due ? Duration::zero() : first_attempts_.top().at - now.wall;
  return sooner(wait, std::max(until_due, *allowed_at - now.steady));
}

// Under `give_up_after`, each record needs attempts of its own, to start its time and to end it.
std::optional<SteadyTime> Dispatcher::probe_allows_retry_at() const {
  if (!settings_.concurrency || settings_.retry.give_up_after) return SteadyTime{};
  return outage_probe_.next_call_at(calls_in_flight_);
}

// By default a new record is tried at once, because the target may be turning away only some keys.
std::optional<SteadyTime> Dispatcher::probe_allows_first_attempt_at() const {
  return settings_.retry.outage == Outage::wait ? probe_allows_retry_at() : SteadyTime{};
}

OrderedQueueId Dispatcher::queue_of(const Record& record) const {
  if (settings_.ordering == Ordering::partition) return OrderedQueueId{};
  if (settings_.ordering == Ordering::key && record.key) return OrderedQueueId{hash_of(*record.key)};
  return queue_for_only(record);
}

std::optional<Offset> Dispatcher::first_in_flight(AssignmentKey key) const {
  const auto& in_flight = partitions_.at(key).in_flight;
  if (in_flight.empty()) return std::nullopt;
  return Offset{std::ranges::min(in_flight | std::views::keys)};
}

bool Dispatcher::has_skipped_send_in_flight(AssignmentKey key) const {
  return std::ranges::any_of(partitions_.at(key).in_flight,
                             [](const auto& send) { return send.second.second->skip.has_value(); });
}

std::size_t Dispatcher::count_records(AssignmentKey key) const {
  std::size_t records = 0;
  for (const auto& [id, queue] : partitions_.at(key).queues) records += queue.entries.size();
  return records;
}

void Dispatcher::check_invariants() const {
  std::size_t calls = 0;
  std::size_t isolated_sends = 0;
  for (const auto& [key, partition] : partitions_) {
    calls += partition.calls;
    for (const auto& [offset, send] : partition.in_flight) {
      TARRY_ASSERT(send.second->record->offset.value == offset);
      if (send.second->holds_isolated_slot) ++isolated_sends;
    }
    if (partition.state == PartitionQueues::State::removed) {
      TARRY_ASSERT(!partition.in_flight.empty());
      continue;
    }
    std::size_t sends = 0;
    for (const auto& [id, queue] : partition.queues) {
      sends += queue.in_flight;
      // Otherwise nothing would ever make the queue send again.
      TARRY_ASSERT(queue.in_flight > 0 || queue.ref_version != 0);
      TARRY_ASSERT(!settings_.concurrency || queue.in_flight <= 1);
    }
    TARRY_ASSERT(sends == partition.in_flight.size());
  }
  TARRY_ASSERT(calls == calls_in_flight_);
  TARRY_ASSERT(isolated_sends == isolated_sends_in_flight_);
}

bool Dispatcher::needs_isolation(const Entry& entry) const {
  if (entry.isolated || entry.stall_id == stall_id_) return true;
  return !entry.dead_letter_reason &&
         (has_poison_key(*entry.record) || is_like_refused_records(*entry.record));
}

// A queue sends behind its own sends in flight only if the sink is sure to keep them in order.
bool Dispatcher::can_send_next(const OrderedQueue& queue) const {
  return queue.in_flight == 0 || (!queue.awaits_results && queue.ordering_resets == ordering_resets_ &&
                                  !needs_isolation(*queue.next_to_send) && !queue.next_to_send->skip);
}

Dispatcher::OrderedQueue* Dispatcher::resolve(const QueueRef& ref) {
  const auto partition = partitions_.find(key_of(ref.send_id));
  if (partition == partitions_.end() || partition->second.state != PartitionQueues::State::sending) {
    return nullptr;
  }
  auto& queues = partition->second.queues;
  const auto queue = queues.find(ref.queue);
  return queue != queues.end() && queue->second.ref_version == ref.version ? &queue->second : nullptr;
}

// First attempts and retries alternate, so that neither a backlog nor many failing keys can starve the other.
std::optional<QueueRef> Dispatcher::pop_due(Now now) {
  const auto has_due = [this](auto& heap, auto time) {
    while (!heap.empty() && resolve(heap.top().ref) == nullptr) heap.pop();
    return !heap.empty() && heap.top().at <= time;
  };
  const auto pop = [](auto& heap) {
    const QueueRef ref = heap.top().ref;
    heap.pop();
    return ref;
  };
  const auto has_come = [&](std::optional<SteadyTime> time) { return time && *time <= now.steady; };
  const bool first_attempt_is_due =
      has_due(first_attempts_, settings_.enqueued_when_due ? WallTime::max() : now.wall) &&
      has_come(probe_allows_first_attempt_at());
  const bool retry_is_due =
      allows_retry() && has_due(retries_, now.steady) && has_come(probe_allows_retry_at());
  if (!first_attempt_is_due && !retry_is_due) return std::nullopt;
  last_was_retry_ = retry_is_due && !(first_attempt_is_due && last_was_retry_);
  return last_was_retry_ ? pop(retries_) : pop(first_attempts_);
}

void Dispatcher::schedule_next(AssignmentKey key, OrderedQueueId id, OrderedQueue& queue) {
  queue.ref_version = 0;
  if (queue.next_to_send == queue.entries.end() || !can_send_next(queue)) return;
  queue.ref_version = ++last_ref_version_;
  const QueueRef ref{{key.first, key.second, queue.next_to_send->record->offset}, id, queue.ref_version};
  const std::optional<SteadyTime> retry_at = std::exchange(queue.retry_at, std::nullopt);
  if (retry_at && !queue.next_to_send->skip) {
    retries_.push({*retry_at, ref});
  } else if (is_for_dead_letter_transaction(*queue.next_to_send)) {
    dead_letters_waiting_.push_back(ref);  // A dead letter is always due.
  } else {
    first_attempts_.push({queue.next_to_send->due, ref});
  }
}

std::optional<Send> Dispatcher::try_send(const QueueRef& ref, const Gate& gate) {
  OrderedQueue* queue = resolve(ref);
  if (queue == nullptr) return std::nullopt;
  const auto partition = partitions_.find(key_of(ref.send_id));
  const bool awaits_earlier_assignment =
      partition != partitions_.begin() && std::prev(partition)->first.first == ref.send_id.partition;
  if (!can_send_next(*queue)) {
    queue->ref_version = 0;  // The queue's last result will schedule it again.
  } else if (awaits_earlier_assignment || !gate(ref.send_id)) {
    partition->second.gated.insert_or_assign(ref.send_id.offset, ref);
  } else {
    return start_send(ref, partition->second, *queue);
  }
  return std::nullopt;
}

Send Dispatcher::start_send(const QueueRef& ref, PartitionQueues& partition, OrderedQueue& queue) {
  const auto entry = queue.next_to_send++;
  TARRY_ASSERT(entry->record->offset == ref.send_id.offset);
  Send send{.id = ref.send_id, .record = entry->record, .isolated = needs_isolation(*entry)};
  send.skipped = entry->skip.has_value();
  if (entry->dead_letter_reason) {
    send.dead_letter_reason = *entry->dead_letter_reason;
  } else if (settings_.concurrency) {
    TARRY_ASSERT(has_free_call());
    ++calls_in_flight_;
    ++partition.calls;
  }
  entry->holds_isolated_slot = send.isolated && !(settings_.concurrency && send.dead_letter_reason);
  if (entry->holds_isolated_slot) ++isolated_sends_in_flight_;
  const bool is_only_send_of_record =
      partition.in_flight.emplace(ref.send_id.offset.value, std::pair{ref.queue, entry}).second;
  TARRY_ASSERT(is_only_send_of_record);
  ++queue.in_flight;
  // Outside a transaction, a dead letter goes through another producer than the records that follow it.
  const bool goes_alone = send.isolated || (send.dead_letter_reason && !settings_.transactional);
  queue.ordering_resets = ordering_resets_;
  queue.awaits_results = goes_alone || settings_.concurrency;
  schedule_next(key_of(ref.send_id), ref.queue, queue);
  return send;
}

}  // namespace tarry::core
