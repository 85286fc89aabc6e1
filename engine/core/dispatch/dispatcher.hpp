#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "engine/base/checkpoint.hpp"
#include "engine/core/dispatch/due_heap.hpp"
#include "engine/core/dispatch/send.hpp"

namespace tarry::core {

/// Decides which record is sent when, and what becomes of one that fails. Records that must keep their order
/// form a lane, and a failure holds up only its own.
class Dispatcher {
 public:
  struct Settings {
    Ordering ordering = Ordering::key;
    Retry retry{};
    GiveUp on_give_up = GiveUp::block;
    /// For a sink that keeps no order itself: this many sends at once, and one for each lane.
    std::optional<std::size_t> concurrency{};
    /// Dead letters too go alone, and all that does comes from `next_trial` rather than `next`.
    bool transactional = false;
  };

  /// Records that go alone queue for these places, where no time-out runs.
  static constexpr std::size_t max_isolated_sends_in_flight = 256;

  /// One ownership of a partition.
  using AssignmentKey = std::pair<PartitionId, AssignmentId>;
  /// Asked about each record that is about to go. If it says no, the lane waits for `reconsider`.
  using Gate = std::function<bool(const SendId&)>;

  explicit Dispatcher(const Settings& policy) : policy_{policy} {}

  /// `failing` is what earlier owners counted. Nothing is sent while an earlier stream of the same
  /// partition has a send in flight.
  void open(AssignmentKey id, std::map<Offset, Failures> failing);
  /// In the order in which each lane must go. With a reason to give it up, it goes only as a dead letter.
  void add(const SendId& send_id, std::shared_ptr<const Record> record, WallTime due,
           const std::string& given_up = {});
  /// Forgets the failures of a record that will not be added.
  void pardon(AssignmentKey id, Offset offset) { streams_.at(id).failing.erase(offset); }
  void reconsider(AssignmentKey id, OffsetRange offsets);
  /// Sends no more of it. Results still count.
  void close(AssignmentKey id);
  void forget(AssignmentKey id);

  /// What is sent from now on may overtake what is in flight.
  void barrier() { ++barriers_; }
  std::optional<Send> next(Now now, const Gate& gate);
  std::optional<Send> next_trial(const Gate& gate);
  Disposition report(const Result& result, Now now);
  /// Nothing if only an event can lead to a send.
  [[nodiscard]] std::optional<Duration> time_to_next(Now now) const;

  [[nodiscard]] OrderedQueueId lane_of(const Record& record) const;
  [[nodiscard]] std::size_t in_flight(AssignmentKey id) const { return streams_.at(id).in_flight.size(); }
  /// Those of its sends in flight that take up `concurrency`.
  [[nodiscard]] std::size_t calls(AssignmentKey id) const { return streams_.at(id).calls; }
  [[nodiscard]] const std::map<Offset, Failures>& failing(AssignmentKey id) const {
    return streams_.at(id).failing;
  }

 private:
  struct Entry {
    std::shared_ptr<const Record> record;
    WallTime due;
    bool isolated = false;
    bool blocked = false;
    bool in_trial = false;
    std::uint64_t stall = 0;  ///< It also goes alone while this is the present one.
    std::unique_ptr<const std::string> given_up{};
  };

  struct OrderedQueue {
    std::list<Entry> entries;
    std::list<Entry>::iterator unsent = entries.end();
    std::size_t in_flight = 0;
    std::uint64_t barriers = 0;  ///< As of its sends in flight.
    std::uint64_t turn = 0;      ///< Zero if it is in no queue.
    bool halted = false;         ///< Until every result is in, so that it goes on in order.
    std::optional<SteadyTime> retry_at;
  };

  struct PartitionQueues {
    enum class State : std::uint8_t { open, closed, forgotten };

    State state = State::open;
    std::unordered_map<OrderedQueueId, OrderedQueue> lanes{};
    std::unordered_map<std::int64_t, std::pair<OrderedQueueId, std::list<Entry>::iterator>> in_flight{};
    std::size_t calls = 0;
    std::map<Offset, QueueRef> gated{};
    std::map<Offset, Failures> failing{};
  };

  using Streams = std::map<AssignmentKey, PartitionQueues>;

  [[nodiscard]] bool has_room() const { return !policy_.concurrency || calls_ < *policy_.concurrency; }
  [[nodiscard]] bool goes_alone(const Entry& entry) const;
  [[nodiscard]] bool may_go(const OrderedQueue& lane) const;
  OrderedQueue* holder_of(const QueueRef& turn);
  std::optional<QueueRef> take_ready(Now now);
  void take_turn(AssignmentKey stream, OrderedQueueId id, OrderedQueue& lane);
  std::optional<Send> try_turn(const QueueRef& turn, const Gate& gate);
  Send start(const QueueRef& turn, PartitionQueues& stream, OrderedQueue& lane);
  void end_stall();
  Disposition judge(const Result& result, PartitionQueues& stream, OrderedQueue& lane, Entry& entry, Now now);
  Disposition count_failure(const Result& result, PartitionQueues& stream, OrderedQueue& lane, Entry& entry,
                            Now now);
  void erase_if_drained(Streams::iterator stream);

  Settings policy_;
  Streams streams_;
  DueHeap<WallTime> timetable_;
  DueHeap<SteadyTime> retries_;
  std::deque<QueueRef> trials_;  ///< Ready, and waiting to go alone.
  std::size_t trials_in_flight_ = 0;
  std::uint64_t stall_ = 1;
  std::size_t recovered_ = 0;  ///< Records of the present stall that have since been accepted.
  /// Keys whose last record was given up. Their next goes alone at once, and spoils no batch.
  std::unordered_set<std::uint64_t> notorious_;
  std::uint64_t turns_ = 0;
  std::uint64_t barriers_ = 0;
  std::size_t calls_ = 0;
  bool retried_last_ = false;
};

}  // namespace tarry::core
