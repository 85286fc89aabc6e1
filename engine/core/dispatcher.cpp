#include "engine/core/dispatcher.hpp"

#include <algorithm>
#include <utility>

#include "engine/core/probe.hpp"
#include "engine/core/retry.hpp"

namespace tarry::core {
namespace {

constexpr std::size_t most_notorious_keys = 1024;
// So many of the stalled records show that the target is back, and the rest may go together again.
constexpr std::size_t proof_of_recovery = 32;

Dispatcher::StreamId stream_of(const Ticket& ticket) { return {ticket.partition, ticket.epoch}; }

}  // namespace

void Dispatcher::open(StreamId id, std::map<Offset, Failures> failing) {
  streams_[id].failing = std::move(failing);
}

void Dispatcher::add(const Ticket& ticket, std::shared_ptr<const Record> record, WallTime due,
                     const std::string& given_up) {
  Stream& stream = streams_.at(stream_of(ticket));
  const LaneId id = lane_of(*record);
  Lane& lane = stream.lanes[id];
  const bool alone = stream.failing.contains(ticket.offset);
  const auto entry = lane.entries.insert(lane.entries.end(), {std::move(record), due, alone});
  if (!given_up.empty()) {
    entry->given_up = std::make_unique<const std::string>(given_up);
    entry->alone = alone || policy_.transactional;
  }
  if (lane.unsent != lane.entries.end()) return;
  lane.unsent = entry;
  take_turn(stream_of(ticket), id, lane);
}

void Dispatcher::reconsider(StreamId id, OffsetRange offsets) {
  std::map<Offset, Turn>& gated = streams_.at(id).gated;
  for (auto held = gated.lower_bound(offsets.begin); held != gated.end() && held->first < offsets.end;
       held = gated.erase(held)) {
    if (const Lane* lane = holder_of(held->second)) timetable_.push({lane->unsent->due, held->second});
  }
}

void Dispatcher::close(StreamId id) { streams_.at(id).state = Stream::State::closed; }

void Dispatcher::forget(StreamId id) {
  const auto stream = streams_.find(id);
  stream->second.state = Stream::State::forgotten;
  erase_if_drained(stream);
}

std::optional<Send> Dispatcher::next(Now now, const Gate& gate) {
  while (has_room()) {
    const std::optional<Turn> ready = take_ready(now);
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
  while (!trials_.empty() && trials_in_flight_ < most_trials) {
    const Turn turn = trials_.front();
    trials_.pop_front();
    if (std::optional<Send> send = try_turn(turn, gate)) return send;
  }
  return std::nullopt;
}

std::optional<Send> Dispatcher::try_turn(const Turn& turn, const Gate& gate) {
  Lane* lane = holder_of(turn);
  if (lane == nullptr) return std::nullopt;
  const auto stream = streams_.find(stream_of(turn.ticket));
  const bool follows_another =
      stream != streams_.begin() && std::prev(stream)->first.first == turn.ticket.partition;
  if (!may_go(*lane)) {
    lane->turn = 0;
  } else if (follows_another || !gate(turn.ticket)) {
    stream->second.gated.insert_or_assign(turn.ticket.offset, turn);
  } else {
    return start(turn, stream->second, *lane);
  }
  return std::nullopt;
}

// First attempts and retries alternate, so that neither a backlog nor a crowd of failing keys starves the
// other.
std::optional<Turn> Dispatcher::take_ready(Now now) {
  const auto is_ready = [this](auto& queue, auto time) {
    while (!queue.empty() && holder_of(queue.top().turn) == nullptr) queue.pop();
    return !queue.empty() && queue.top().at <= time;
  };
  const auto take = [](auto& queue) {
    const Turn turn = queue.top().turn;
    queue.pop();
    return turn;
  };
  const bool first_attempt = is_ready(timetable_, now.wall);
  retried_last_ = is_ready(retries_, now.steady) && !(first_attempt && retried_last_);
  if (retried_last_) return take(retries_);
  return first_attempt ? std::optional{take(timetable_)} : std::nullopt;
}

Fate Dispatcher::report(const Result& result, Now now) {
  const auto found = streams_.find(stream_of(result.ticket));
  Stream& stream = found->second;
  const auto [id, entry] = stream.in_flight.extract(result.ticket.offset.value).mapped();
  if (policy_.concurrency && !entry->given_up) {
    --calls_;
    --stream.calls;
  }
  if (std::exchange(entry->in_trial, false)) --trials_in_flight_;
  if (stream.state == Stream::State::forgotten) {
    erase_if_drained(found);
    return Fate::forgotten;
  }

  Lane& lane = stream.lanes.at(id);
  const Fate fate = judge(result, stream, lane, *entry, now);
  if (is_final(fate)) {
    stream.failing.erase(result.ticket.offset);
    lane.entries.erase(entry);
  } else {
    lane.halted = true;
  }
  if (--lane.in_flight > 0) return fate;
  if (lane.entries.empty()) {
    stream.lanes.erase(id);
  } else if (std::exchange(lane.halted, false) || lane.turn == 0) {
    lane.unsent = lane.entries.begin();
    take_turn(found->first, id, lane);
  }
  return fate;
}

std::optional<Duration> Dispatcher::time_to_next(Now now) const {
  if (!has_room()) return std::nullopt;
  if (!trials_.empty() && trials_in_flight_ < most_trials) return Duration::zero();
  std::optional<Duration> wait;
  if (!retries_.empty()) wait = retries_.top().at - now.steady;
  if (!timetable_.empty()) wait = sooner(wait, timetable_.top().at - now.wall);
  return wait;
}

LaneId Dispatcher::lane_of(const Record& record) const {
  if (policy_.ordering == Ordering::partition) return LaneId{};
  if (policy_.ordering == Ordering::key && record.key) return LaneId{hash_of(*record.key)};
  return static_cast<LaneId>(record.offset.value);
}

bool Dispatcher::goes_alone(const Entry& entry) const {
  const Bytes& key = entry.record->key;
  return entry.alone || entry.stall == stall_ ||
         (!notorious_.empty() && key && notorious_.contains(hash_of(*key)));
}

bool Dispatcher::may_go(const Lane& lane) const {
  return lane.in_flight == 0 || (!lane.halted && lane.barriers == barriers_ && !goes_alone(*lane.unsent));
}

Dispatcher::Lane* Dispatcher::holder_of(const Turn& turn) {
  const auto stream = streams_.find(stream_of(turn.ticket));
  if (stream == streams_.end() || stream->second.state != Stream::State::open) return nullptr;
  const auto lane = stream->second.lanes.find(turn.lane);
  return lane != stream->second.lanes.end() && lane->second.turn == turn.number ? &lane->second : nullptr;
}

void Dispatcher::take_turn(StreamId stream, LaneId id, Lane& lane) {
  lane.turn = 0;
  if (lane.unsent == lane.entries.end() || !may_go(lane)) return;
  const Turn turn{{stream.first, stream.second, lane.unsent->record->offset}, id, lane.turn = ++turns_};
  if (const std::optional<SteadyTime> retry_at = std::exchange(lane.retry_at, std::nullopt)) {
    retries_.push({*retry_at, turn});
  } else {
    timetable_.push({lane.unsent->due, turn});
  }
}

Send Dispatcher::start(const Turn& turn, Stream& stream, Lane& lane) {
  const auto entry = lane.unsent++;
  Send send{.ticket = turn.ticket, .record = entry->record, .alone = entry->alone};
  if (entry->given_up) {
    send.given_up = *entry->given_up;
  } else if (policy_.concurrency) {
    ++calls_;
    ++stream.calls;
  } else {
    send.alone = goes_alone(*entry);
  }
  entry->in_trial = send.alone && !policy_.concurrency;
  if (entry->in_trial) ++trials_in_flight_;
  stream.in_flight.emplace(turn.ticket.offset.value, std::pair{turn.lane, entry});
  ++lane.in_flight;
  lane.barriers = barriers_;
  lane.halted = send.alone || send.given_up || policy_.concurrency;
  take_turn(stream_of(turn.ticket), turn.lane, lane);
  return send;
}

void Dispatcher::end_stall() {
  ++stall_;
  recovered_ = 0;
  for (const Turn& turn : std::exchange(trials_, {})) {
    if (const Lane* lane = holder_of(turn)) timetable_.push({lane->unsent->due, turn});
  }
}

Fate Dispatcher::judge(const Result& result, Stream& stream, Lane& lane, Entry& entry, Now now) {
  switch (result.outcome) {
    case Outcome::accepted:
      if (entry.given_up) return Fate::dead_lettered;
      if (const Bytes& key = entry.record->key; key && !notorious_.empty()) notorious_.erase(hash_of(*key));
      if (entry.stall == stall_ && ++recovered_ == proof_of_recovery) end_stall();
      return Fate::delivered;
    case Outcome::returned:
      return Fate::resent;
    case Outcome::stalled:
      // The first of a lane finds out for the rest whether the target is back.
      if (&entry == &lane.entries.front()) entry.stall = stall_;
      return Fate::resent;
    case Outcome::suspected:
      count(Probe::batch_refused);
      entry.alone = true;
      return Fate::resent;
    default:
      return count_failure(result, stream, lane, entry, now);
  }
}

Fate Dispatcher::count_failure(const Result& result, Stream& stream, Lane& lane, Entry& entry, Now now) {
  Failures& failures = stream.failing.try_emplace(result.ticket.offset, Failures{now.wall}).first->second;
  ++failures.count;
  entry.alone = true;
  const bool gives_up =
      !entry.given_up && !entry.blocked &&
      (result.outcome == Outcome::refused || is_exhausted(policy_.retry, failures, now.wall));
  if (!gives_up || policy_.on_give_up == GiveUp::block) {
    count(Probe::send_retried);
    const auto salt =
        static_cast<std::uint64_t>(now.steady.time_since_epoch().count() + result.ticket.offset.value);
    lane.retry_at =
        now.steady + std::max(backoff_after(policy_.retry, failures, now.wall, salt), result.retry_after);
    entry.blocked = entry.blocked || gives_up;
    return gives_up ? Fate::given_up : Fate::retried;
  }

  count(Probe::record_given_up);
  if (notorious_.size() == most_notorious_keys) notorious_.clear();
  if (const Bytes& key = entry.record->key; key && !policy_.concurrency) notorious_.insert(hash_of(*key));
  if (policy_.on_give_up == GiveUp::drop) return Fate::dropped;
  entry.given_up = std::make_unique<const std::string>(result.reason);
  entry.alone = policy_.transactional;
  return Fate::given_up;
}

void Dispatcher::erase_if_drained(Streams::iterator stream) {
  if (!stream->second.in_flight.empty()) return;
  const PartitionId partition = stream->first.first;
  const auto next = streams_.erase(stream);
  if (next == streams_.end() || next->first.first != partition) return;
  reconsider(next->first, all_offsets);
}

}  // namespace tarry::core
