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

#include "engine/core/checkpoint.hpp"
#include "engine/core/send.hpp"
#include "engine/core/timetable.hpp"

namespace tarry::core {

/// Decides which record is sent when, and what becomes of one that fails. Records that must keep their order
/// form a lane, and a failure holds up only its own.
class Dispatcher {
 public:
  struct Policy {
    Ordering ordering = Ordering::key;
    Retry retry{};
    GiveUp on_give_up = GiveUp::block;
    /// For a sink that keeps no order itself: this many sends at once, and one for each lane.
    std::optional<std::size_t> concurrency{};
    /// Dead letters too go alone, and all that does comes from `next_trial` rather than `next`.
    bool transactional = false;
  };

  /// Records that go alone queue for these places, where no time-out runs.
  static constexpr std::size_t most_trials = 256;

  /// One ownership of a partition.
  using StreamId = std::pair<PartitionId, Epoch>;
  /// Asked about each record that is about to go. If it says no, the lane waits for `reconsider`.
  using Gate = std::function<bool(const Ticket&)>;

  explicit Dispatcher(const Policy& policy) : policy_{policy} {}

  /// `failing` is what earlier owners counted. Nothing is sent while an earlier stream of the same
  /// partition has a send in flight.
  void open(StreamId id, std::map<Offset, Failures> failing);
  /// In the order in which each lane must go. With a reason to give it up, it goes only as a dead letter.
  void add(const Ticket& ticket, std::shared_ptr<const Record> record, WallTime due,
           const std::string& given_up = {});
  /// Forgets the failures of a record that will not be added.
  void pardon(StreamId id, Offset offset) { streams_.at(id).failing.erase(offset); }
  void reconsider(StreamId id, OffsetRange offsets);
  /// Sends no more of it. Results still count.
  void close(StreamId id);
  void forget(StreamId id);

  /// What is sent from now on may overtake what is in flight.
  void barrier() { ++barriers_; }
  std::optional<Send> next(Now now, const Gate& gate);
  std::optional<Send> next_trial(const Gate& gate);
  Fate report(const Result& result, Now now);
  /// Nothing if only an event can lead to a send.
  [[nodiscard]] std::optional<Duration> time_to_next(Now now) const;

  [[nodiscard]] LaneId lane_of(const Record& record) const;
  [[nodiscard]] std::size_t in_flight(StreamId id) const { return streams_.at(id).in_flight.size(); }
  /// Those of its sends in flight that take up `concurrency`.
  [[nodiscard]] std::size_t calls(StreamId id) const { return streams_.at(id).calls; }
  [[nodiscard]] const std::map<Offset, Failures>& failing(StreamId id) const {
    return streams_.at(id).failing;
  }

 private:
  struct Entry {
    std::shared_ptr<const Record> record;
    WallTime due;
    bool alone = false;
    bool blocked = false;
    bool in_trial = false;
    std::uint64_t stall = 0;  ///< It also goes alone while this is the present one.
    std::unique_ptr<const std::string> given_up{};
  };

  struct Lane {
    std::list<Entry> entries;
    std::list<Entry>::iterator unsent = entries.end();
    std::size_t in_flight = 0;
    std::uint64_t barriers = 0;  ///< As of its sends in flight.
    std::uint64_t turn = 0;      ///< Zero if it is in no queue.
    bool halted = false;         ///< Until every result is in, so that it goes on in order.
    std::optional<SteadyTime> retry_at;
  };

  struct Stream {
    enum class State : std::uint8_t { open, closed, forgotten };

    State state = State::open;
    std::unordered_map<LaneId, Lane> lanes{};
    std::unordered_map<std::int64_t, std::pair<LaneId, std::list<Entry>::iterator>> in_flight{};
    std::size_t calls = 0;
    std::map<Offset, Turn> gated{};
    std::map<Offset, Failures> failing{};
  };

  using Streams = std::map<StreamId, Stream>;

  [[nodiscard]] bool has_room() const { return !policy_.concurrency || calls_ < *policy_.concurrency; }
  [[nodiscard]] bool goes_alone(const Entry& entry) const;
  [[nodiscard]] bool may_go(const Lane& lane) const;
  Lane* holder_of(const Turn& turn);
  std::optional<Turn> take_ready(Now now);
  void take_turn(StreamId stream, LaneId id, Lane& lane);
  std::optional<Send> try_turn(const Turn& turn, const Gate& gate);
  Send start(const Turn& turn, Stream& stream, Lane& lane);
  void end_stall();
  Fate judge(const Result& result, Stream& stream, Lane& lane, Entry& entry, Now now);
  Fate count_failure(const Result& result, Stream& stream, Lane& lane, Entry& entry, Now now);
  void erase_if_drained(Streams::iterator stream);

  Policy policy_;
  Streams streams_;
  Timetable<WallTime> timetable_;
  Timetable<SteadyTime> retries_;
  std::deque<Turn> trials_;  ///< Ready, and waiting to go alone.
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
