#pragma once

#include <algorithm>
#include <cstddef>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string_view>
#include <unordered_set>
#include <utility>

#include "engine/base/checkpoint.hpp"
#include "engine/core/dispatch/due_heap.hpp"
#include "engine/core/dispatch/outage_probe.hpp"
#include "engine/core/dispatch/send.hpp"

namespace tarry::core {

/// Identifies one assignment of one partition.
using AssignmentKey = std::pair<PartitionId, AssignmentId>;

/// Decides which record is sent next, and what happens to a record whose send fails.
///
/// Records that must stay in order share an ordered queue. A failing record delays only its own queue.
class Dispatcher {
 public:
  struct Settings {
    Ordering ordering = Ordering::key;
    Retry retry{};
    GiveUp on_give_up = GiveUp::block;
    /// Set for a sink that does not keep order itself. At most this many sends are then in flight, and at
    /// most one from each ordered queue. Such a send is a *call*, and cannot be cancelled. Retries
    /// get only half of the calls, so that records whose calls hang leave room for the others.
    std::optional<std::size_t> concurrency{};
    /// Set on an exactly-once route. `next` then returns only ordinary sends, and the caller must take the
    /// others from `next_isolated` and `next_dead_letter`.
    bool transactional = false;
    /// Set if records are enqueued only once they are due. A step back of the wall clock then holds none of
    /// them again, which would also hold those behind it.
    bool enqueued_when_due = false;
  };

  /// Further isolated sends wait in the dispatcher. In the sink, their timeouts would already be running.
  static constexpr std::size_t max_isolated_sends_in_flight = 256;

  /// The caller's last word on a record that is due. If it returns false, the record and its ordered queue
  /// wait until `recheck` is called for the record's offset.
  using Gate = std::function<bool(const SendId&)>;

  explicit Dispatcher(const Settings& settings);
  Dispatcher(Dispatcher&& other) noexcept;
  Dispatcher& operator=(Dispatcher&& other) noexcept;
  ~Dispatcher();

  /// `failing` holds the failures that earlier owners counted. If an earlier assignment of the same partition
  /// still has sends in flight, nothing is sent for this one until their results are in.
  void add_partition(AssignmentKey key, std::map<Offset, Failures> failing);
  /// Starts no more sends for the partition. The results of its sends in flight are handled as usual.
  void stop_partition(AssignmentKey key);
  /// Drops the partition's records. The results of its sends in flight will be ignored.
  void remove_partition(AssignmentKey key);

  /// Appends a record to its ordered queue. A record with a `dead_letter_reason` is sent only as a dead
  /// letter. It never had a place in the order, so it holds up no other record. For `topic`, see `Send`.
  void enqueue(const SendId& send_id, RecordPtr record, WallTime due,
               const std::string& dead_letter_reason = {}, std::string_view topic = {});
  /// Takes a record out of its ordered queue. Returns false, and leaves it there, while it is in flight.
  bool withdraw(const SendId& send_id, const PackedRecord& record);
  /// Gives up on a record when it is next due to be sent, with no backoff. The record may also be enqueued
  /// later. `how` is `dead_letter` or `drop`.
  void skip(AssignmentKey key, Offset offset, Timestamp timestamp, GiveUp how);
  /// Forgets the inherited failures of a record that will never be enqueued.
  void forget_failures(AssignmentKey key, Offset offset);
  /// Offers the records that the gate refused at these offsets to the gate again.
  void recheck(AssignmentKey key, OffsetRange offsets);
  /// Later sends may overtake those now in flight, so each ordered queue first waits for its results.
  void on_ordering_reset() { ++ordering_resets_; }

  /// The next record that is due and passes the gate, if there is one. It is in flight from now on.
  std::optional<Send> next(Now now, const Gate& gate);
  /// The same, among the records that must be sent in isolation.
  std::optional<Send> next_isolated(const Gate& gate);
  /// The same, among an exactly-once route's dead letters that need no isolation.
  std::optional<Send> next_dead_letter(const Gate& gate);
  Disposition on_result(const SendResult& result, Now now);
  /// How long until `next` may return a send. Empty if time alone will not lead to one.
  [[nodiscard]] std::optional<Duration> time_to_next(Now now) const;

  [[nodiscard]] OrderedQueueId queue_of(const PackedRecord& record) const;
  [[nodiscard]] std::size_t sends_in_flight(AssignmentKey key) const;
  /// How many of the sends in flight are calls. See `Settings::concurrency`.
  [[nodiscard]] std::size_t calls_in_flight(AssignmentKey key) const;
  [[nodiscard]] std::optional<Offset> first_in_flight(AssignmentKey key) const;
  [[nodiscard]] bool has_skipped_send_in_flight(AssignmentKey key) const;
  /// How many records the engine has given up on under `on_give_up = "block"`.
  [[nodiscard]] std::size_t count_blocked(AssignmentKey key) const;
  /// The records that have failed and are not finished.
  [[nodiscard]] const std::map<Offset, Failures>& failing(AssignmentKey key) const;

  /// The number of records that the partition has here, counted one ordered queue at a time.
  [[nodiscard]] std::size_t count_records(AssignmentKey key) const;
  /// Asserts that the counters agree with the queues. It visits every record in flight.
  void check_invariants() const;

 private:
  // ordered_queues.hpp defines these.
  struct Entry;
  struct OrderedQueue;
  struct PartitionQueues;
  struct Storage;

  static AssignmentKey key_of(const SendId& send_id) { return {send_id.partition, send_id.assignment}; }

  /// A record with no order gets a queue to itself. Its id is never 0, which is that of a whole partition.
  static OrderedQueueId queue_for_only(const PackedRecord& record) {
    return static_cast<OrderedQueueId>(record.offset().value + 1);
  }

  [[nodiscard]] bool has_free_call() const {
    return !settings_.concurrency || calls_in_flight_ < *settings_.concurrency;
  }
  [[nodiscard]] bool has_free_isolated_slot() const {
    return isolated_sends_in_flight_ < (settings_.concurrency
                                            ? std::max<std::size_t>(*settings_.concurrency / 2, 1)
                                            : max_isolated_sends_in_flight);
  }
  /// A call is isolated exactly if it is a retry.
  [[nodiscard]] bool allows_retry() const { return !settings_.concurrency || has_free_isolated_slot(); }
  /// When the outage probe lets the next retry, or the next first attempt, begin. Empty if not by time alone.
  [[nodiscard]] std::optional<SteadyTime> probe_allows_retry_at() const;
  [[nodiscard]] std::optional<SteadyTime> probe_allows_first_attempt_at() const;
  [[nodiscard]] bool has_poison_key(const PackedRecord& record) const {
    if (poison_keys_.empty()) return false;
    const BytesView key = record.key();
    return key && poison_keys_.contains(hash_of(*key));
  }
  [[nodiscard]] bool in_burst_of_refusals() const { return refusals_ >= 2; }
  [[nodiscard]] bool is_like_refused_records(const PackedRecord& record) const {
    return in_burst_of_refusals() && record.content_size() >= smallest_refused_size_;
  }
  [[nodiscard]] bool needs_isolation(const Entry& entry) const;
  [[nodiscard]] bool is_for_dead_letter_transaction(const Entry& entry) const;
  static void mark_if_skipped(const PartitionQueues& partition, Entry& entry);
  [[nodiscard]] bool can_send_next(const OrderedQueue& queue) const;
  [[nodiscard]] PartitionQueues& partition_at(AssignmentKey key) const;
  /// Null if the reference is stale.
  OrderedQueue* resolve(const QueueRef& ref);
  /// Null if no queue is due.
  OrderedQueue* pop_due(Now now);
  void wait_for_isolated_slot(const OrderedQueue& queue);
  void schedule_next(OrderedQueue& queue);
  /// Lets the queue wait among the first attempts, unless the reference is stale.
  void offer_again(const QueueRef& ref);
  std::optional<Send> next_of(std::deque<QueueRef>& waiting, const Gate& gate);
  /// If the answer is no, a result or a `recheck` will offer the queue again.
  bool may_send(OrderedQueue& queue, const Gate& gate);
  std::optional<Send> start_send(OrderedQueue& queue);
  void erase(Entry& entry);
  void erase(OrderedQueue& queue);

  Disposition decide(const SendResult& result, PartitionQueues& partition, OrderedQueue& queue, Entry& entry,
                     Now now);
  Disposition count_failure(const SendResult& result, PartitionQueues& partition, OrderedQueue& queue,
                            Entry& entry, Now now);
  static Disposition give_up(Entry& entry, GiveUp how, const std::string& reason);
  [[nodiscard]] bool uses_up_attempt(SendOutcome outcome, const OrderedQueue& queue) const;
  void on_accepted(const Entry& entry);
  void count_refusal(const PackedRecord& record);
  void count_accepted_in_stall();
  /// Lets the records that wait for an isolated send go in a batch, if they no longer need isolation.
  void reconsider_isolation();
  void erase_if_drained(PartitionQueues& partition);
  /// Returns how many of its sends hold a slot for an isolated send.
  [[nodiscard]] std::size_t check_invariants(const PartitionQueues& partition) const;

  Settings settings_;
  std::unique_ptr<Storage> storage_;
  DueHeap<WallTime> first_attempts_;
  DueHeap<SteadyTime> retries_;
  std::deque<QueueRef> isolated_waiting_;      ///< Due, and waiting for a slot for an isolated send.
  std::deque<QueueRef> dead_letters_waiting_;  ///< Waiting for a transaction of dead letters.
  std::size_t isolated_sends_in_flight_ = 0;
  std::size_t calls_in_flight_ = 0;
  /// Identifies the current stall of the sink. See `SendOutcome::stalled`.
  std::uint64_t stall_id_ = 1;
  std::size_t accepted_since_stall_ = 0;
  /// Hashes of the keys whose last record was given up. The next record of such a key is isolated from its
  /// first send, so that it cannot fail a batch.
  std::unordered_set<std::uint64_t> poison_keys_;
  /// The records of other keys that were refused since one of `smallest_refused_size_` was last accepted.
  /// After two, every record of that size or more is isolated from its first send. Otherwise each record of a
  /// burst would fail a batch, and so cost a producer.
  std::size_t refusals_ = 0;
  std::size_t smallest_refused_size_ = 0;
  OutageProbe outage_probe_;
  std::uint64_t accepted_ = 0;  ///< How many records the target has accepted.
  std::uint64_t last_ref_version_ = 0;
  std::uint64_t ordering_resets_ = 0;
  bool last_was_retry_ = false;
};

}  // namespace tarry::core
