#include "engine/core/dispatch/dispatcher.hpp"

#include <algorithm>
#include <utility>

#include "engine/base/probe.hpp"
#include "engine/core/dispatch/retry.hpp"

namespace tarry::core {
namespace {

constexpr std::size_t most_notorious_keys = 1024;
// So many of the stalled records show that the target is back, and the rest may go together again.
constexpr std::size_t proof_of_recovery = 32;

Dispatcher::AssignmentKey stream_of(const SendId& send_id) { return {send_id.partition, send_id.assignment}; }

}  // namespace

void Dispatcher::open(AssignmentKey id, std::map<Offset, Failures> failing) {
  streams_[id].failing = std::move(failing);
}

void Dispatcher::add(const SendId& send_id, std::shared_ptr<const Record> record, WallTime due,
                     const std::string& given_up) {
  PartitionQueues& stream = streams_.at(stream_of(send_id));
  const OrderedQueueId id = lane_of(*record);
  OrderedQueue& lane = stream.lanes[id];
  const bool isolated = stream.failing.contains(send_id.offset);
  const auto entry = lane.entries.insert(lane.entries.end(), {std::move(record), due, isolated});
  if (!given_up.empty()) {
    entry->given_up = std::make_unique<const std::string>(given_up);
    entry->isolated = isolated || policy_.transactional;
  }
  if (lane.unsent != lane.entries.end()) return;
  lane.unsent = entry;
  take_turn(stream_of(send_id), id, lane);
}

void Dispatcher::reconsider(AssignmentKey id, OffsetRange offsets) {
  std::map<Offset, QueueRef>& gated = streams_.at(id).gated;
  for (auto held = gated.lower_bound(offsets.begin); held != gated.end() && held->first < offsets.end;
       held = gated.erase(held)) {
    if (const OrderedQueue* lane = holder_of(held->second))
      timetable_.push({lane->unsent->due, held->second});
  }
}

void Dispatcher::close(AssignmentKey id) { streams_.at(id).state = PartitionQueues::State::closed; }

void Dispatcher::forget(AssignmentKey id) {
  const auto stream = streams_.find(id);
  stream->second.state = PartitionQueues::State::forgotten;
  erase_if_drained(stream);
}

std::optional<Send> Dispatcher::next(Now now, const Gate& gate) {
  while (has_room()) {
    const std::optional<QueueRef> ready = take_ready(now);
    if (!ready) break;
    if (!policy_.concurrency && goes_alone(*holder_of(*ready)->unsent)) {
      trials_.push_back(*ready);
    } else if (std::optional<Send> send = try_turn(*ready, gate)) {
      return send;
    }
  }
  return policy_.transactional ? std::nullopt : next_trial(gate);
}

std::optional<Send> Dispatcher::next_trial(const Gate& gate) {
  while (!trials_.empty() && trials_in_flight_ < max_isolated_sends_in_flight) {
    const QueueRef turn = trials_.front();
    trials_.pop_front();
    if (std::optional<Send> send = try_turn(turn, gate)) return send;
  }
  return std::nullopt;
}

std::optional<Send> Dispatcher::try_turn(const QueueRef& turn, const Gate& gate) {
  OrderedQueue* lane = holder_of(turn);
  if (lane == nullptr) return std::nullopt;
  const auto stream = streams_.find(stream_of(turn.send_id));
  const bool follows_another =
      stream != streams_.begin() && std::prev(stream)->first.first == turn.send_id.partition;
  if (!may_go(*lane)) {
    lane->turn = 0;
  } else if (follows_another || !gate(turn.send_id)) {
    stream->second.gated.insert_or_assign(turn.send_id.offset, turn);
  } else {
    return start(turn, stream->second, *lane);
  }
  return std::nullopt;
}

// First attempts and retries alternate, so that neither a backlog nor a crowd of failing keys starves the
// other.
std::optional<QueueRef> Dispatcher::take_ready(Now now) {
  const auto is_ready = [this](auto& queue, auto time) {
    while (!queue.empty() && holder_of(queue.top().turn) == nullptr) queue.pop();
    return !queue.empty() && queue.top().at <= time;
  };
  const auto take = [](auto& queue) {
    const QueueRef turn = queue.top().turn;
    queue.pop();
    return turn;
  };
  const bool first_attempt = is_ready(timetable_, now.wall);
  retried_last_ = is_ready(retries_, now.steady) && !(first_attempt && retried_last_);
  if (retried_last_) return take(retries_);
  return first_attempt ? std::optional{take(timetable_)} : std::nullopt;
}

Disposition Dispatcher::report(const Result& result, Now now) {
  const auto found = streams_.find(stream_of(result.send_id));
  PartitionQueues& stream = found->second;
  const auto [id, entry] = stream.in_flight.extract(result.send_id.offset.value).mapped();
  if (policy_.concurrency && !entry->given_up) {
    --calls_;
    --stream.calls;
  }
  if (std::exchange(entry->in_trial, false)) --trials_in_flight_;
  if (stream.state == PartitionQueues::State::forgotten) {
    erase_if_drained(found);
    return Disposition::forgotten;
  }

  OrderedQueue& lane = stream.lanes.at(id);
  const Disposition disposition = judge(result, stream, lane, *entry, now);
  if (is_final(disposition)) {
    stream.failing.erase(result.send_id.offset);
    lane.entries.erase(entry);
  } else {
    lane.halted = true;
  }
  if (--lane.in_flight > 0) return disposition;
  if (lane.entries.empty()) {
    stream.lanes.erase(id);
  } else if (std::exchange(lane.halted, false) || lane.turn == 0) {
    lane.unsent = lane.entries.begin();
    take_turn(found->first, id, lane);
  }
  return disposition;
}

std::optional<Duration> Dispatcher::time_to_next(Now now) const {
  if (!has_room()) return std::nullopt;
  if (!trials_.empty() && trials_in_flight_ < max_isolated_sends_in_flight) return Duration::zero();
  std::optional<Duration> wait;
  if (!retries_.empty()) wait = retries_.top().at - now.steady;
  if (!timetable_.empty()) wait = sooner(wait, timetable_.top().at - now.wall);
  return wait;
}

OrderedQueueId Dispatcher::lane_of(const Record& record) const {
  if (policy_.ordering == Ordering::partition) return OrderedQueueId{};
  if (policy_.ordering == Ordering::key && record.key) return OrderedQueueId{hash_of(*record.key)};
  return static_cast<OrderedQueueId>(record.offset.value);
}

bool Dispatcher::goes_alone(const Entry& entry) const {
  const Bytes& key = entry.record->key;
  return entry.isolated || entry.stall == stall_ ||
         (!notorious_.empty() && key && notorious_.contains(hash_of(*key)));
}

bool Dispatcher::may_go(const OrderedQueue& lane) const {
  return lane.in_flight == 0 || (!lane.halted && lane.barriers == barriers_ && !goes_alone(*lane.unsent));
}

Dispatcher::OrderedQueue* Dispatcher::holder_of(const QueueRef& turn) {
  const auto stream = streams_.find(stream_of(turn.send_id));
  if (stream == streams_.end() || stream->second.state != PartitionQueues::State::open) return nullptr;
  const auto lane = stream->second.lanes.find(turn.lane);
  return lane != stream->second.lanes.end() && lane->second.turn == turn.number ? &lane->second : nullptr;
}

void Dispatcher::take_turn(AssignmentKey stream, OrderedQueueId id, OrderedQueue& lane) {
  lane.turn = 0;
  if (lane.unsent == lane.entries.end() || !may_go(lane)) return;
  const QueueRef turn{{stream.first, stream.second, lane.unsent->record->offset}, id, lane.turn = ++turns_};
  if (const std::optional<SteadyTime> retry_at = std::exchange(lane.retry_at, std::nullopt)) {
    retries_.push({*retry_at, turn});
  } else {
    timetable_.push({lane.unsent->due, turn});
  }
}

Send Dispatcher::start(const QueueRef& turn, PartitionQueues& stream, OrderedQueue& lane) {
  const auto entry = lane.unsent++;
  Send send{.id = turn.send_id, .record = entry->record, .isolated = entry->isolated};
  if (entry->given_up) {
    send.given_up = *entry->given_up;
  } else if (policy_.concurrency) {
    ++calls_;
    ++stream.calls;
  } else {
    send.isolated = goes_alone(*entry);
  }
  entry->in_trial = send.isolated && !policy_.concurrency;
  if (entry->in_trial) ++trials_in_flight_;
  stream.in_flight.emplace(turn.send_id.offset.value, std::pair{turn.lane, entry});
  ++lane.in_flight;
  lane.barriers = barriers_;
  lane.halted = send.isolated || send.given_up || policy_.concurrency;
  take_turn(stream_of(turn.send_id), turn.lane, lane);
  return send;
}

void Dispatcher::end_stall() {
  ++stall_;
  recovered_ = 0;
  for (const QueueRef& turn : std::exchange(trials_, {})) {
    if (const OrderedQueue* lane = holder_of(turn)) timetable_.push({lane->unsent->due, turn});
  }
}

Disposition Dispatcher::judge(const Result& result, PartitionQueues& stream, OrderedQueue& lane, Entry& entry,
                              Now now) {
  switch (result.outcome) {
    case Outcome::accepted:
      if (entry.given_up) return Disposition::dead_lettered;
      if (const Bytes& key = entry.record->key; key && !notorious_.empty()) notorious_.erase(hash_of(*key));
      if (entry.stall == stall_ && ++recovered_ == proof_of_recovery) end_stall();
      return Disposition::delivered;
    case Outcome::requeued:
      return Disposition::resent;
    case Outcome::stalled:
      // The first of a lane finds out for the rest whether the target is back.
      if (&entry == &lane.entries.front()) entry.stall = stall_;
      return Disposition::resent;
    case Outcome::batch_failed:
      count_probe(Probe::batch_refused);
      entry.isolated = true;
      return Disposition::resent;
    default:
      return count_failure(result, stream, lane, entry, now);
  }
}

Disposition Dispatcher::count_failure(const Result& result, PartitionQueues& stream, OrderedQueue& lane,
                                      Entry& entry, Now now) {
  Failures& failures = stream.failing.try_emplace(result.send_id.offset, Failures{now.wall}).first->second;
  ++failures.count;
  entry.isolated = true;
  const bool gives_up =
      !entry.given_up && !entry.blocked &&
      (result.outcome == Outcome::refused || is_exhausted(policy_.retry, failures, now.wall));
  if (!gives_up || policy_.on_give_up == GiveUp::block) {
    count_probe(Probe::send_retried);
    const auto salt =
        static_cast<std::uint64_t>(now.steady.time_since_epoch().count() + result.send_id.offset.value);
    lane.retry_at =
        now.steady + std::max(backoff_after(policy_.retry, failures, now.wall, salt), result.retry_after);
    entry.blocked = entry.blocked || gives_up;
    return gives_up ? Disposition::given_up : Disposition::retried;
  }

  count_probe(Probe::record_given_up);
  if (notorious_.size() == most_notorious_keys) notorious_.clear();
  if (const Bytes& key = entry.record->key; key && !policy_.concurrency) notorious_.insert(hash_of(*key));
  if (policy_.on_give_up == GiveUp::drop) return Disposition::dropped;
  entry.given_up = std::make_unique<const std::string>(result.reason);
  entry.isolated = policy_.transactional;
  return Disposition::given_up;
}

void Dispatcher::erase_if_drained(Streams::iterator stream) {
  if (!stream->second.in_flight.empty()) return;
  const PartitionId partition = stream->first.first;
  const auto next = streams_.erase(stream);
  if (next == streams_.end() || next->first.first != partition) return;
  reconsider(next->first, all_offsets);
}

}  // namespace tarry::core
