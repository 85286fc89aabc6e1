#pragma once

#include <deque>
#include <map>
#include <set>
#include <span>
#include <tuple>

#include "props/checks/events_by_type.hpp"
#include "props/checks/excuses/allowances.hpp"
#include "props/checks/excuses/isolated_sends.hpp"
#include "props/checks/excuses/ownership.hpp"
#include "props/checks/excuses/windows.hpp"
#include "props/checks/record_history.hpp"

namespace tarry::props {

struct ObstacleSearch;

/// All the obstacles of one route, arranged to answer which of them stood in front of a record.
///
/// It points into the history and the spec. Excuses point into it, so it cannot be copied.
class RouteObstacles {
 public:
  RouteObstacles(const History& history, const EventsByType& events, const Spec& spec, const Route& route,
                 std::span<const RecordHistory> records);
  RouteObstacles(const RouteObstacles&) = delete;
  RouteObstacles& operator=(const RouteObstacles&) = delete;
  ~RouteObstacles() = default;

  /// Extends a record's excuse through each obstacle that gets in its way before it is late.
  [[nodiscard]] Excuse extend(const RecordHistory& record, Excuse excuse) const;
  /// The same for the commit of a record's partition, which is late after `lag`.
  [[nodiscard]] Instant extend_for_commit(const RecordHistory& record, Instant committable,
                                          Duration lag) const;
  /// The attempts that failed after the record had been delivered or dead-lettered, in order of time.
  [[nodiscard]] std::span<const Window> failed_repeats(const RecordHistory& record) const;
  /// The excuse that the instance with a slow clock has, if one had the record. Otherwise its ready time.
  [[nodiscard]] Excuse slow_clock_excuse(const RecordHistory& record) const;
  /// The excuse of a record that may have waited for a new producer to start. Otherwise its ready time.
  [[nodiscard]] Excuse new_producer_excuse(const RecordHistory& record) const;
  /// The outage, if any, that may have held the record up between its producer and the source.
  [[nodiscard]] const Obstacle* outage_while_produced(const RecordHistory& record) const {
    return outages_for_producers_.excuse_at(record.produced->sent, record.produced->t).obstacle;
  }

  /// The excuse that an operator's command about the record gives. Otherwise its ready time.
  [[nodiscard]] Excuse command_excuse(const RecordHistory& record) const;
  /// By when every instance must act on one of the route's commands.
  [[nodiscard]] Instant heeded_by(const CommandRecorded& command) const {
    return commands_.at(&command)->allowance_end();
  }

  /// The windows of all the obstacles, whichever records they stand in front of.
  [[nodiscard]] const Windows& any() const { return any_; }
  [[nodiscard]] const std::deque<Obstacle>& all() const { return obstacles_; }
  [[nodiscard]] const Ownership& ownership() const { return ownership_; }
  [[nodiscard]] const Allowances& allowances() const { return allowances_; }

 private:
  /// A scope, an instance or 0, and a partition or 0.
  using Key = std::tuple<Obstacle::Scope, int, std::int32_t>;

  /// What is waiting, and so which scopes apply to it.
  struct Waiter {
    const RecordHistory* record;
    bool is_commit;
    Duration patience;  ///< An obstacle counts if it begins within this long.
    Instant done_at;    ///< An obstacle that begins after this is too late to count.
  };

  [[nodiscard]] Excuse extend(const Waiter& waiter, Excuse excuse) const;
  /// Takes the records in order of offset.
  void add_in_doubt(const RecordHistory& record);
  [[nodiscard]] bool waits_for_record_in_doubt(const RecordHistory& record, Instant time) const;
  [[nodiscard]] bool is_behind_dead_letter(const RecordHistory& record, Instant time) const;
  /// When the answer to the record's fetch reached its owner, at the latest.
  [[nodiscard]] Instant received_by(const RecordHistory& record) const;
  void find_records_in_doubt(std::span<const RecordHistory> records, const ObstacleSearch& search);
  /// The longest excuse that any one set of windows gives at `excuse.until`.
  [[nodiscard]] Excuse next_excuse(const Waiter& waiter, const Excuse& excuse, Instant begun_by) const;

  const Spec* spec_;
  Ownership ownership_;
  Allowances allowances_;
  IsolatedSends isolated_sends_;
  std::deque<Obstacle> obstacles_;
  std::vector<Obstacle> slow_clocks_;  ///< The allowance of each is how far the clock was behind.
  Windows new_producers_;          ///< When an absent leader may have made the route replace its producer.
  Windows outages_for_producers_;  ///< Those that can hold up the source's producers.
  std::map<const CommandRecorded*, const Obstacle*> commands_;
  std::map<Key, Windows> by_scope_;
  std::map<int, Windows> delayed_answers_;  ///< By instance, or 0 for all of them.
  std::map<OrderedQueue, Windows> by_queue_;
  std::map<RecordId, std::vector<Window>> failed_repeats_;
  /// The records that the route may not know to have been delivered, by log and offset. Each has the time by
  /// which it and the earlier ones of its log were committed.
  std::map<std::pair<std::int32_t, Instant>, std::map<std::int64_t, Instant>> in_doubt_;
  std::multimap<OrderedQueue, const RecordHistory*> dead_lettered_in_doubt_;
  std::set<RecordId> may_be_given_up_;  ///< Those of failed attempts, if the route has a dead-letter topic.
  /// Those that failed before they were due, because a clock was ahead. They wait among the retries.
  std::set<RecordId> failed_early_;
  Windows any_;
  Instant first_source_growth_ = never;
  Instant first_target_growth_ = never;
};

}  // namespace tarry::props
