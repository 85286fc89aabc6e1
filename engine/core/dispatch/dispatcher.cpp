// How the Dispatcher chooses the next send. dispatcher_results.cpp handles the results.

#include "engine/core/dispatch/dispatcher.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "engine/base/assert.hpp"
#include "engine/core/dispatch/ordered_queues.hpp"

namespace tarry::core {

Dispatcher::Dispatcher(const Settings& settings)
    : settings_{settings}, storage_{std::make_unique<Storage>()} {}
Dispatcher::Dispatcher(Dispatcher&& other) noexcept = default;
Dispatcher& Dispatcher::operator=(Dispatcher&& other) noexcept = default;
Dispatcher::~Dispatcher() = default;

void Dispatcher::add_partition(AssignmentKey key, std::map<Offset, Failures> failing) {
  std::list<PartitionQueues>& assignments = storage_->assignments.try_emplace(key.first).first->second;
  TARRY_ASSERT(assignments.empty() || assignments.back().key < key);
  assignments.push_back(
      {.key = key, .awaits_earlier_assignment = !assignments.empty(), .failing = std::move(failing)});
}

Dispatcher::PartitionQueues& Dispatcher::partition_at(AssignmentKey key) const {
  PartitionQueues& partition = storage_->assignments.at(key.first).back();
  TARRY_ASSERT(partition.key == key);
  return partition;
}

void Dispatcher::stop_partition(AssignmentKey key) {
  partition_at(key).state = PartitionQueues::State::stopped;
}

void Dispatcher::remove_partition(AssignmentKey key) {
  PartitionQueues& partition = partition_at(key);
  partition.state = PartitionQueues::State::removed;
  erase_if_drained(partition);
}

void Dispatcher::erase_if_drained(PartitionQueues& partition) {
  if (!partition.in_flight.empty()) return;
  for (const auto& [id, queue] : partition.queues) {
    while (!queue->entries.empty()) erase(queue->entries.front());
    storage_->queues.remove(queue->slot);
  }
  const AssignmentKey key = partition.key;
  std::list<PartitionQueues>& assignments = storage_->assignments.at(key.first);
  assignments.erase(std::ranges::find(assignments, key, &PartitionQueues::key));
  if (assignments.empty()) return storage_->assignments.erase(key.first);
  assignments.front().awaits_earlier_assignment = false;
  recheck(assignments.back().key, all_offsets);
}

void Dispatcher::erase(Entry& entry) {
  entry.queue->entries.erase(entry.queue->entries.iterator_to(entry));
  storage_->entries.remove(entry.id);
}

void Dispatcher::erase(OrderedQueue& queue) {
  queue.partition->queues.erase(queue.id);
  storage_->queues.remove(queue.slot);
}

void Dispatcher::enqueue(const SendId& send_id, RecordPtr record, WallTime due,
                         const std::string& dead_letter_reason, std::string_view topic) {
  TARRY_ASSERT(send_id.offset == record->offset());
  PartitionQueues& partition = partition_at(key_of(send_id));
  const OrderedQueueId id = dead_letter_reason.empty() ? queue_of(*record) : queue_for_only(*record);
  OrderedQueue*& queue = partition.queues[id];
  if (queue == nullptr) queue = &storage_->queues.add(id, partition);
  Entry& entry = storage_->entries.add(std::move(record), due, *queue);
  queue->entries.push_back(entry);
  entry.isolated = partition.failing.contains(send_id.offset);
  if (!topic.empty() && settings_.ordering == Ordering::key) entry.topic_hash = hash_of(topic);
  if (!dead_letter_reason.empty())
    entry.dead_letter_reason = std::make_unique<const std::string>(dead_letter_reason);
  if (!partition.skips.empty()) mark_if_skipped(partition, entry);
  if (queue->next_to_send != queue->entries.end()) return;
  queue->next_to_send = queue->entries.iterator_to(entry);
  schedule_next(*queue);
}

bool Dispatcher::withdraw(const SendId& send_id, const PackedRecord& record) {
  PartitionQueues& partition = partition_at(key_of(send_id));
  const OrderedQueueId id =
      partition.queues.contains(queue_for_only(record)) ? queue_for_only(record) : queue_of(record);
  OrderedQueue& queue = *partition.queues.at(id);
  const auto entry =
      std::ranges::find(queue.entries, &record, [](const Entry& each) { return each.record.get(); });
  TARRY_ASSERT(entry != queue.entries.end());
  if (entry->is_in_flight) return false;
  partition.failing.erase(send_id.offset);
  partition.blocked.erase(send_id.offset);
  const bool was_next = entry == queue.next_to_send;
  if (was_next) ++queue.next_to_send;
  erase(*entry);
  if (queue.entries.empty()) {
    erase(queue);
  } else if (was_next) {
    schedule_next(queue);
  }
  return true;
}

void Dispatcher::skip(AssignmentKey key, Offset offset, Timestamp timestamp, GiveUp how) {
  PartitionQueues& partition = partition_at(key);
  partition.skips.insert_or_assign(offset, PartitionQueues::Skip{timestamp, how});
  for (const auto& [id, queue] : partition.queues) {
    const auto entry = std::ranges::find(queue->entries, offset, &Entry::offset);
    if (entry == queue->entries.end()) continue;
    mark_if_skipped(partition, *entry);
    if (entry->skip && entry == queue->next_to_send) schedule_next(*queue);
  }
}

void Dispatcher::mark_if_skipped(const PartitionQueues& partition, Entry& entry) {
  const auto found = partition.skips.find(entry.offset);
  if (found == partition.skips.end() || found->second.timestamp != timestamp_of(entry.record->timestamp()))
    return;
  if (found->second.how == GiveUp::drop || !entry.dead_letter_reason) entry.skip = found->second.how;
}

void Dispatcher::forget_failures(AssignmentKey key, Offset offset) {
  partition_at(key).failing.erase(offset);
}

void Dispatcher::recheck(AssignmentKey key, OffsetRange offsets) {
  std::map<Offset, QueueRef>& gated = partition_at(key).gated;
  for (auto each = gated.lower_bound(offsets.begin); each != gated.end() && each->first < offsets.end;
       each = gated.erase(each))
    offer_again(each->second);
}

void Dispatcher::offer_again(const QueueRef& ref) {
  if (const OrderedQueue* queue = resolve(ref))
    first_attempts_.push({queue->next_to_send->due, queue->next_to_send->offset, ref});
}

std::optional<Send> Dispatcher::next(Now now, const Gate& gate) {
  while (has_free_call()) {
    OrderedQueue* queue = pop_due(now);
    if (queue == nullptr) break;
    const Entry& entry = *queue->next_to_send;
    if (entry.skip) {
      if (may_send(*queue, gate)) return start_send(*queue);
    } else if (!settings_.concurrency && needs_isolation(entry)) {
      wait_for_isolated_slot(*queue);
    } else if (is_for_dead_letter_transaction(entry)) {
      dead_letters_waiting_.push_back(queue->ref());
    } else if (entry.isolated && !allows_retry()) {
      // A retry that had no backoff, such as one of an earlier owner.
      retries_.push({now.steady, entry.offset, queue->ref()});
    } else if (may_send(*queue, gate)) {
      return start_send(*queue);
    }
  }
  return settings_.transactional ? std::nullopt : next_isolated(gate);
}

// A record that only shared a refused batch, and is unlike the refused records, need not wait for a burst of
// them.
void Dispatcher::wait_for_isolated_slot(const OrderedQueue& queue) {
  const Entry& entry = *queue.next_to_send;
  const bool goes_first = in_burst_of_refusals() && entry.isolated &&
                          !is_like_refused_records(*entry.record) &&
                          !queue.partition->failing.contains(entry.offset);
  isolated_waiting_.insert(goes_first ? isolated_waiting_.begin() : isolated_waiting_.end(), queue.ref());
}

std::optional<Send> Dispatcher::next_isolated(const Gate& gate) {
  return has_free_isolated_slot() ? next_of(isolated_waiting_, gate) : std::nullopt;
}

std::optional<Send> Dispatcher::next_dead_letter(const Gate& gate) {
  return next_of(dead_letters_waiting_, gate);
}

std::optional<Send> Dispatcher::next_of(std::deque<QueueRef>& waiting, const Gate& gate) {
  while (!waiting.empty()) {
    OrderedQueue* queue = resolve(waiting.front());
    waiting.pop_front();
    if (queue != nullptr && may_send(*queue, gate)) return start_send(*queue);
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

OrderedQueueId Dispatcher::queue_of(const PackedRecord& record) const {
  const BytesView key = record.key();
  if (settings_.ordering == Ordering::partition) return OrderedQueueId{};
  if (settings_.ordering == Ordering::key && key) return OrderedQueueId{hash_of(*key)};
  return queue_for_only(record);
}

bool Dispatcher::is_for_dead_letter_transaction(const Entry& entry) const {
  return settings_.transactional && entry.dead_letter_reason && !needs_isolation(entry);
}

bool Dispatcher::needs_isolation(const Entry& entry) const {
  if (entry.isolated || entry.stall_id == stall_id_) return true;
  return !entry.dead_letter_reason &&
         (has_poison_key(*entry.record) || is_like_refused_records(*entry.record));
}

// A queue sends behind its own sends in flight only if the sink is sure to keep them in order.
bool Dispatcher::can_send_next(const OrderedQueue& queue) const {
  if (queue.in_flight == 0) return true;
  const Entry& next = *queue.next_to_send;
  return !queue.awaits_results && queue.ordering_resets == ordering_resets_ &&
         queue.topic_hash == next.topic_hash && !needs_isolation(next) && !next.skip;
}

// A version is never used twice, so a later queue in the same slot does not match.
Dispatcher::OrderedQueue* Dispatcher::resolve(const QueueRef& ref) {
  OrderedQueue* queue = storage_->queues.find(ref.queue);
  const bool is_current = queue != nullptr && queue->ref_version == ref.version &&
                          queue->partition->state == PartitionQueues::State::sending;
  return is_current ? queue : nullptr;
}

// First attempts and retries alternate, so that neither a backlog nor many failing keys can starve the other.
Dispatcher::OrderedQueue* Dispatcher::pop_due(Now now) {
  const auto has_due = [this](auto& heap, auto time) {
    while (!heap.empty() && resolve(heap.top().ref) == nullptr) heap.pop();
    return !heap.empty() && heap.top().at <= time;
  };
  const auto pop = [this](auto& heap) {
    OrderedQueue* queue = resolve(heap.top().ref);
    heap.pop();
    return queue;
  };
  const auto has_come = [&](std::optional<SteadyTime> time) { return time && *time <= now.steady; };
  const bool first_attempt_is_due =
      has_due(first_attempts_, settings_.enqueued_when_due ? WallTime::max() : now.wall) &&
      has_come(probe_allows_first_attempt_at());
  const bool retry_is_due =
      allows_retry() && has_due(retries_, now.steady) && has_come(probe_allows_retry_at());
  if (!first_attempt_is_due && !retry_is_due) return nullptr;
  last_was_retry_ = retry_is_due && !(first_attempt_is_due && last_was_retry_);
  return last_was_retry_ ? pop(retries_) : pop(first_attempts_);
}

void Dispatcher::schedule_next(OrderedQueue& queue) {
  queue.ref_version = 0;
  if (queue.next_to_send == queue.entries.end() || !can_send_next(queue)) return;
  queue.ref_version = ++last_ref_version_;
  const Entry& entry = *queue.next_to_send;
  const std::optional<SteadyTime> retry_at = std::exchange(queue.retry_at, std::nullopt);
  if (retry_at && !entry.skip) {
    retries_.push({*retry_at, entry.offset, queue.ref()});
  } else if (is_for_dead_letter_transaction(entry)) {
    dead_letters_waiting_.push_back(queue.ref());  // A dead letter is always due.
  } else {
    first_attempts_.push({entry.due, entry.offset, queue.ref()});
  }
}

bool Dispatcher::may_send(OrderedQueue& queue, const Gate& gate) {
  if (!can_send_next(queue)) {
    queue.ref_version = 0;  // The queue's last result will schedule it again.
    return false;
  }
  PartitionQueues& partition = *queue.partition;
  const SendId send_id = partition.send_id(*queue.next_to_send);
  if (!partition.awaits_earlier_assignment && gate(send_id)) return true;
  partition.gated.insert_or_assign(send_id.offset, queue.ref());
  return false;
}

std::optional<Send> Dispatcher::start_send(OrderedQueue& queue) {
  PartitionQueues& partition = *queue.partition;
  Entry& entry = *queue.next_to_send++;
  TARRY_ASSERT(!entry.is_in_flight);
  std::optional<Send> send{std::in_place};
  send->id = partition.send_id(entry);
  send->record = entry.record;
  send->isolated = needs_isolation(entry);
  send->skipped = entry.skip.has_value();
  if (entry.dead_letter_reason) {
    send->dead_letter_reason = *entry.dead_letter_reason;
  } else if (settings_.concurrency) {
    TARRY_ASSERT(has_free_call());
    ++calls_in_flight_;
    ++partition.calls;
  }
  entry.holds_isolated_slot = send->isolated && !(settings_.concurrency && send->dead_letter_reason);
  if (entry.holds_isolated_slot) ++isolated_sends_in_flight_;
  entry.is_in_flight = true;
  partition.in_flight.push_back(entry);
  ++queue.in_flight;
  // Outside a transaction, a dead letter goes through another producer than the records that follow it.
  const bool goes_alone = send->isolated || (send->dead_letter_reason && !settings_.transactional);
  queue.ordering_resets = ordering_resets_;
  queue.topic_hash = entry.topic_hash;
  queue.awaits_results = goes_alone || settings_.concurrency;
  schedule_next(queue);
  return send;
}

}  // namespace tarry::core
