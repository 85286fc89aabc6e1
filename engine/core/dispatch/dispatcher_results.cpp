// What the Dispatcher does with the result of a send: finish the record, retry it, or give up on it.

#include <algorithm>
#include <utility>

#include "engine/base/assert.hpp"
#include "engine/base/probe.hpp"
#include "engine/core/dispatch/ordered_queues.hpp"
#include "engine/core/dispatch/retry.hpp"

namespace tarry::core {
namespace {

constexpr std::size_t max_poison_keys = 1024;
// When this many stalled records have been accepted, the target is back, and the rest can be batched again.
constexpr std::size_t accepted_to_end_stall = 32;
// On an exactly-once route each of them takes a transaction.
constexpr std::size_t transactions_to_end_stall = 8;

}  // namespace

Disposition Dispatcher::on_result(const SendResult& result, Now now) {
  Entry* entry = storage_->entries.find(result.send_id.slot);
  TARRY_ASSERT(entry != nullptr && entry->is_in_flight);
  OrderedQueue& queue = *entry->queue;
  PartitionQueues& partition = *queue.partition;
  TARRY_ASSERT(partition.send_id(*entry) == result.send_id);
  entry->is_in_flight = false;
  partition.in_flight.erase(partition.in_flight.iterator_to(*entry));
  if (settings_.concurrency && !entry->dead_letter_reason) {
    --calls_in_flight_;
    --partition.calls;
  }
  if (std::exchange(entry->holds_isolated_slot, false)) --isolated_sends_in_flight_;
  if (partition.state == PartitionQueues::State::removed) {
    erase_if_drained(partition);
    return Disposition::ignored;
  }

  const Disposition disposition = decide(result, partition, queue, *entry, now);
  if (is_final(disposition)) {
    if (!partition.failing.empty()) partition.failing.erase(entry->offset);
    if (!partition.blocked.empty()) partition.blocked.erase(entry->offset);
    erase(*entry);
    queue.uncounted_failures = 0;
    queue.accepted_at_last_failure.reset();
  } else {
    queue.awaits_results = true;
  }
  if (--queue.in_flight > 0) return disposition;
  queue.has_stalled = false;
  if (queue.entries.empty()) {
    erase(queue);
  } else if (std::exchange(queue.awaits_results, false) || queue.ref_version == 0) {
    queue.next_to_send = queue.entries.begin();
    schedule_next(queue);
  }
  return disposition;
}

Disposition Dispatcher::decide(const SendResult& result, PartitionQueues& partition, OrderedQueue& queue,
                               Entry& entry, Now now) {
  switch (result.outcome) {
    case SendOutcome::accepted:
      on_accepted(entry);
      return entry.dead_letter_reason ? Disposition::dead_lettered : Disposition::delivered;
    case SendOutcome::requeued:
      return Disposition::resent;
    case SendOutcome::stalled:
      // Only the queue's first stalled record is isolated. Its result shows whether the target is back. An
      // aborted transaction also gives back the records before it, and reports them in order.
      if (settings_.transactional ? !std::exchange(queue.has_stalled, true)
                                  : &entry == &queue.entries.front()) {
        entry.stall_id = stall_id_;
      }
      return Disposition::resent;
    case SendOutcome::batch_failed:
      count_probe(Probe::batch_refused);
      entry.isolated = true;
      return Disposition::resent;
    case SendOutcome::skipped:
      return give_up(entry, std::exchange(entry.skip, {}).value_or(GiveUp::dead_letter),
                     "an operator skipped it");
    default:
      return count_failure(result, partition, queue, entry, now);
  }
}

Disposition Dispatcher::count_failure(const SendResult& result, PartitionQueues& partition,
                                      OrderedQueue& queue, Entry& entry, Now now) {
  Failures& failures = partition.failing.try_emplace(result.send_id.offset, Failures{now.wall}).first->second;
  if (entry.dead_letter_reason || uses_up_attempt(result.outcome, queue)) {
    ++failures.count;
  } else {
    ++queue.uncounted_failures;
    outage_probe_.on_failed(settings_.retry, result.retry_after, now);
  }
  queue.accepted_at_last_failure = accepted_;
  entry.isolated = true;
  if (result.outcome == SendOutcome::refused && failures.count == 1 && !entry.dead_letter_reason)
    count_refusal(*entry.record);
  const bool gives_up =
      !entry.dead_letter_reason && !partition.blocked.contains(result.send_id.offset) &&
      (result.outcome == SendOutcome::refused || is_exhausted(settings_.retry, failures, now.wall));
  if (!gives_up || settings_.on_give_up == GiveUp::block) {
    count_probe(Probe::send_retried);
    const auto jitter_seed =
        static_cast<std::uint64_t>(now.steady.time_since_epoch().count() + result.send_id.offset.value);
    const Duration backoff = backoff_after(
        settings_.retry, {failures.since, failures.count + queue.uncounted_failures}, now.wall, jitter_seed);
    queue.retry_at = now.steady + std::max(backoff, result.retry_after);
    if (gives_up) partition.blocked.insert(result.send_id.offset);
    return gives_up ? Disposition::given_up : Disposition::retried;
  }

  count_probe(Probe::record_given_up);
  if (poison_keys_.size() == max_poison_keys) poison_keys_.clear();
  if (const BytesView key = entry.record->key(); key && !settings_.concurrency)
    poison_keys_.insert(hash_of(*key));
  return give_up(entry, settings_.on_give_up, result.reason);
}

Disposition Dispatcher::give_up(Entry& entry, GiveUp how, const std::string& reason) {
  if (how == GiveUp::drop) return Disposition::dropped;
  entry.dead_letter_reason = std::make_unique<const std::string>(reason);
  if (entry.skip == GiveUp::dead_letter) entry.skip.reset();
  // What the target did casts no suspicion on the dead letter.
  entry.isolated = false;
  entry.stall_id = 0;
  return Disposition::given_up;
}

// A route that waits out outages blames a record only if the target has accepted another since its last
// failure.
bool Dispatcher::uses_up_attempt(SendOutcome outcome, const OrderedQueue& queue) const {
  if (outcome != SendOutcome::failed) return outcome == SendOutcome::refused;
  return settings_.retry.outage == Outage::count ||
         queue.accepted_at_last_failure.value_or(accepted_) != accepted_;
}

void Dispatcher::on_accepted(const Entry& entry) {
  if (entry.stall_id == stall_id_) count_accepted_in_stall();
  if (entry.dead_letter_reason) return;
  ++accepted_;
  outage_probe_.on_accepted();
  const PackedRecord& record = *entry.record;
  if (has_poison_key(record)) poison_keys_.erase(hash_of(record.key().value_or("")));
  if (refusals_ == 0 || record.content_size() < smallest_refused_size_) return;
  if (is_like_refused_records(record)) reconsider_isolation();
  refusals_ = 0;
}

// A poison key explains its own refusals, so they cast no suspicion on other records.
void Dispatcher::count_refusal(const PackedRecord& record) {
  if (settings_.concurrency || has_poison_key(record)) return;
  const std::size_t size = record.content_size();
  smallest_refused_size_ = refusals_++ == 0 ? size : std::min(smallest_refused_size_, size);
}

void Dispatcher::count_accepted_in_stall() {
  if (++accepted_since_stall_ < (settings_.transactional ? transactions_to_end_stall : accepted_to_end_stall))
    return;
  ++stall_id_;
  accepted_since_stall_ = 0;
  reconsider_isolation();
}

void Dispatcher::reconsider_isolation() {
  for (const QueueRef& ref : std::exchange(isolated_waiting_, {})) offer_again(ref);
}

}  // namespace tarry::core
