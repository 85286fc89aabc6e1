#include "props/checks/excuses/excuse_records.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <queue>
#include <utility>
#include <vector>

namespace tarry::props {
namespace {

/// A route may stop a partition at this many stuck records, which is all that its commits can describe.
constexpr std::size_t max_stuck_records = 900;

/// Applies the rules for records that wait behind others.
class Queueing {
 public:
  Queueing(const Route& route, const RouteObstacles& obstacles, const Spec& spec)
      : route_{&route}, obstacles_{&obstacles}, spec_{&spec} {}

  /// If this holds for none of a route's records, the methods below excuse nothing.
  [[nodiscard]] bool may_delay_other_records(const RecordHistory& record) const {
    const bool given_up = record.finished() != never && !record.delivered() && record.outputs() > 0;
    return given_up || was_held_up(record) || record.in_doubt_since != never || !record.repeats().empty() ||
           obstacles_->outage_while_produced(record) != nullptr;
  }

  /// `records` are those of one partition, in the order in which the route takes them into its buffer.
  void excuse_behind_full_buffer(std::span<RecordHistory* const> records) const {
    // A route resumes a full partition when half of its buffer is free. `buffered` holds the earlier records
    // that finished last, and just enough of them to fill that half.
    using Entry = std::pair<Instant, std::size_t>;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> buffered;
    std::size_t bytes = 0;
    const std::size_t full = std::max<std::size_t>(route_->partition_buffer / 2, 1);
    Excuse stuck;  // When the last of the earlier records that were held up left the buffer, and why so late.
    Instant latest_ready{};
    for (RecordHistory* record : records) {
      if (bytes >= full || buffered.size() >= max_stuck_records) {
        const bool is_behind_stuck = stuck.obstacle != nullptr && stuck.until >= record->ready;
        // A record that reached the source late may be behind records that are due later than it is.
        const Obstacle* outage =
            latest_ready > record->ready ? obstacles_->outage_while_produced(*record) : nullptr;
        if (const Obstacle* cause = is_behind_stuck ? stuck.obstacle : outage)
          wait_for(*record, saturating_add(buffered.top().first, obstacles_->allowances().refill), cause);
      }
      latest_ready = std::max(latest_ready, record->ready);
      const Excuse stay = stay_in_buffer(*record);
      if (stay.obstacle != nullptr && (stuck.obstacle == nullptr || stay.until > stuck.until)) stuck = stay;

      buffered.emplace(stay.until, record->produced->bytes + record_overhead);
      bytes += record->produced->bytes + record_overhead;
      while (buffered.size() > 1 &&
             (bytes - buffered.top().second >= full || buffered.size() > max_stuck_records)) {
        bytes -= buffered.top().second;
        buffered.pop();
      }
    }
  }

  /// Call this for each of the route's records, in the order in which they finished.
  void excuse_behind_others(RecordHistory& record) {
    excuse_behind_predecessor(record);
    excuse_in_backlog(record);
    if (spec_->recovery) excuse_during_recovery(record);
    if (record.finished() != never && was_held_up(record)) extend_backlog(record.finished(), record.excuse);
  }

  /// A repeat takes the route's time too. Call this in order of time with the method above.
  void add_repeat(Instant time) {
    const Instant sent = time - route_->time_per_record;
    Excuse excuse = obstacles_->any().excuse_at(sent, time);
    if (excuse.obstacle == nullptr && has_backlog_at(sent))
      excuse = {backlogs_.back().end, backlogs_.back().cause};
    if (excuse.obstacle != nullptr) extend_backlog(time, excuse);
  }

 private:
  /// A period in which the route works off records that obstacles held up.
  struct Backlog {
    Instant begin{};
    Instant end{};
    const Obstacle* cause = nullptr;
  };

  /// Whether an obstacle made the record wait for longer than an ordinary one does.
  [[nodiscard]] bool was_held_up(const RecordHistory& record) const {
    const Duration ordinary = std::min(spec_->late, 2 * route_->time_per_record);
    return record.excuse.obstacle != nullptr && record.finished() > record.ready + ordinary;
  }

  /// When the record left the buffer, and the obstacle that kept it there, if any did. A record that is
  /// repeated is in a buffer again, or still.
  [[nodiscard]] Excuse stay_in_buffer(const RecordHistory& record) const {
    if (record.in_doubt_since != never && record.committed == never) {
      const std::span<const Window> repeats = obstacles_->failed_repeats(record);
      if (!repeats.empty() && repeats.back().end == never) return {never, repeats.back().obstacle};
    }
    if (!record.repeats().empty()) return {record.deliveries.back()->t, record.excuse.obstacle};
    return {record.finished(), was_held_up(record) ? record.excuse.obstacle : nullptr};
  }

  void wait_for(RecordHistory& record, Instant until, const Obstacle* cause) const {
    if (until <= record.ready) return;
    const Excuse excuse = obstacles_->extend(record, {until, cause});
    if (excuse.until <= record.excuse.until) return;
    record.excuse.until = excuse.until;
    if (record.excuse.obstacle == nullptr) record.excuse.obstacle = excuse.obstacle;
  }

  void excuse_behind_predecessor(RecordHistory& record) {
    const OrderedQueue queue = queue_of(record);
    if (std::get<2>(queue) || record.unreadable()) return;
    const RecordHistory* before = std::exchange(last_in_queue_[queue], &record);
    if (before == nullptr || before->excuse.obstacle == nullptr) return;
    const Instant done =
        std::min(before->finished(), saturating_add(before->excuse.until, route_->time_per_record));
    // After giving up on a record, a route commits before it sends the next.
    const Duration refill = obstacles_->allowances().refill;
    wait_for(record,
             before->delivered()
                 ? done
                 : saturating_add(obstacles_->extend_for_commit(*before, done, refill), refill),
             before->excuse.obstacle);
  }

  /// A record whose attempt fails in one backlog finishes after it, and perhaps in a later one.
  void excuse_in_backlog(RecordHistory& record) const {
    for (auto backlog = std::ranges::lower_bound(backlogs_, record.excuse.until, {}, &Backlog::end);
         backlog != backlogs_.end() && backlog->begin <= saturating_add(record.excuse.until, spec_->late);
         ++backlog)
      wait_for(record, backlog->end, backlog->cause);
  }

  [[nodiscard]] bool has_backlog_at(Instant time) const {
    return !backlogs_.empty() && time <= backlogs_.back().end + spec_->late;
  }

  /// Each record of a backlog earns `time_per_record`. Little of that can be saved up, so a backlog must keep
  /// moving.
  void extend_backlog(Instant delivered, const Excuse& excuse) {
    const Instant last_end = backlogs_.empty() ? Instant::min() : backlogs_.back().end;
    if (!has_backlog_at(delivered)) backlogs_.push_back({.begin = delivered - route_->time_per_record});
    Backlog& backlog = backlogs_.back();
    backlog.cause = excuse.obstacle;
    backlog.end = std::min(std::max(last_end, std::min(delivered, excuse.until)) + route_->time_per_record,
                           delivered + obstacles_->allowances().refill);
  }

  /// Under `Spec::recovery`, a record that arrives while its partition is still behind was touched too.
  void excuse_during_recovery(RecordHistory& record) {
    const RecordHistory*& behind = last_held_up_[record.produced->partition];
    if (behind != nullptr && behind->finished() > record.ready)
      wait_for(record, behind->excuse.until, behind->excuse.obstacle);
    if (was_held_up(record) && record.finished() != never && record.excuse.until != never &&
        record.excuse.obstacle->scope <= Obstacle::Scope::source_partition) {
      behind = &record;
    }
  }

  const Route* route_;
  const RouteObstacles* obstacles_;
  const Spec* spec_;
  std::map<OrderedQueue, const RecordHistory*> last_in_queue_;
  std::map<std::int32_t, const RecordHistory*> last_held_up_;  ///< By partition.
  std::vector<Backlog> backlogs_;                              ///< In order of time.
};

/// A consumer that takes a partition's records in order keeps an overdue record behind one that is due later.
/// If that one is held, so is the overdue record. It is late, and where lateness is not judged, nothing more.
void hold_behind_held_records(std::span<RecordHistory> records) {
  const RecordHistory* held = nullptr;
  for (RecordHistory& record : records) {
    if (!record.is_owed || record.finished() != never) continue;
    if (record.excuse.until == never && record.excuse.obstacle != nullptr) {
      held = &record;
    } else if (held != nullptr && log_of(*held) == log_of(record) && held->ready > record.ready) {
      record.excuse = held->excuse;
    }
  }
}

/// The longest excuse that the record has by itself, without waiting behind other records.
Excuse direct_excuse(const RecordHistory& record, const RouteObstacles& obstacles) {
  Excuse longest = obstacles.extend(record, {record.ready});
  for (const Excuse& bounded : {obstacles.slow_clock_excuse(record), obstacles.new_producer_excuse(record)}) {
    if (bounded.obstacle != nullptr)
      longest = std::ranges::max(longest, obstacles.extend(record, bounded), {}, &Excuse::until);
  }
  return std::ranges::max(longest, obstacles.command_excuse(record), {}, &Excuse::until);
}

}  // namespace

void excuse_records(std::span<RecordHistory> records, const RouteObstacles& obstacles, const Spec& spec) {
  if (records.empty()) return;
  const Route& route = *records.front().route;
  Queueing queueing{route, obstacles, spec};
  std::vector<RecordHistory*> waiting;
  std::vector<Instant> repeats;
  bool any_wait = false;
  for (RecordHistory& record : records) {
    record.excuse = direct_excuse(record, obstacles);
    if (record.finished() == never && (record.cancelled != never || !record.is_owed)) continue;
    waiting.push_back(&record);
    for (const Delivered* repeat : record.repeats()) repeats.push_back(repeat->t);
    any_wait = any_wait || queueing.may_delay_other_records(record);
  }
  if (!route.scheduled && std::ranges::count(spec.skipped_checks, "late") > 0)
    hold_behind_held_records(records);
  if (!any_wait) return;

  for (auto begin = waiting.begin(); begin != waiting.end();) {
    const auto end = std::find_if(begin, waiting.end(), [&](const RecordHistory* record) {
      return log_of(*record) != log_of(**begin);
    });
    if (route.scheduled) std::ranges::stable_sort(begin, end, {}, &RecordHistory::ready);
    queueing.excuse_behind_full_buffer({begin, end});
    begin = end;
  }
  std::ranges::stable_sort(waiting, {}, [](const RecordHistory* record) { return record->finished(); });
  std::ranges::sort(repeats);
  auto repeat = repeats.begin();
  for (RecordHistory* record : waiting) {
    for (; repeat != repeats.end() && *repeat < record->finished(); ++repeat) queueing.add_repeat(*repeat);
    queueing.excuse_behind_others(*record);
  }
}

}  // namespace tarry::props
