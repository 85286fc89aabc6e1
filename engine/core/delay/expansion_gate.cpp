#include "engine/core/delay/expansion_gate.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "engine/base/probe.hpp"
#include "engine/formats/commit_metadata.hpp"

namespace tarry::core {
namespace {

// After so many misplaced records, no more are taken for a sign of growth until they stop coming.
constexpr std::uint64_t benefit_of_doubt = 16;
// Timestamps are whole milliseconds.
constexpr Duration tick = std::chrono::milliseconds{1};

WallTime stamp_of(const Record& record) { return record.timestamp.value_or(WallTime{}); }

bool is_power_of_ten(std::uint64_t number) {
  while (number % 10 == 0) number /= 10;
  return number == 1;
}

}  // namespace

void ExpansionGate::assigned(const std::optional<Checkpoint>& start) {
  recount_ = true;
  if (partitions_ == 0 && start) settled_ = std::max(settled_, start->settled);
}

std::shared_ptr<const EndOffsets> ExpansionGate::sample_for(const SendId& send_id,
                                                            const std::shared_ptr<const Record>& record,
                                                            SteadyTime now) {
  const Bytes& key = record->key;
  if (!policy_.partition_for_key || !key || !policy_.partition_for_key(*key, 1)) return nullptr;
  const auto at_home = [&, text = std::string_view{*key}](std::int32_t count) {
    return is_home(send_id.partition, text, count);
  };

  // A key that is at home under the count we know can have been elsewhere only if we missed two growths.
  const bool count_is_fresh = partitions_ > 0 && now < counted_at_ + (2 * policy_.recount_interval);
  if (count_is_fresh && at_home(partitions_)) {
    std::int32_t count = settled_;
    while (count < partitions_ && at_home(count)) ++count;
    if (count == partitions_) return nullptr;
    if (final_) return final_;
  } else if (count_is_fresh && !is_up() && misplaced_ >= forgiven_ + benefit_of_doubt) {
    if (doubtful_.size() < benefit_of_doubt) doubtful_.push_back({send_id, record, 0, 0});
    return nullptr;
  } else if (doubtful_.size() < benefit_of_doubt && (partitions_ == 0 || !at_home(partitions_))) {
    doubtful_.push_back({send_id, record, 0, 0});
  }
  if (!wanted_) wanted_ = std::make_shared<EndOffsets>();
  return wanted_;
}

bool ExpansionGate::clears(PartitionId partition, const Record& record, const EndOffsets& sample) {
  if (sample.partitions == 0) return false;
  const std::string_view key = record.key ? std::string_view{*record.key} : std::string_view{};
  std::int32_t newest = std::min(sample.partitions, partitions_);
  while (newest > settled_ && !is_home(partition, key, newest)) --newest;

  // A key can come back to a partition. On a tie, the home that it had first goes first.
  std::vector<PartitionId> homes;
  for (std::int32_t count = settled_; count < newest; ++count) {
    const PartitionId home = policy_.partition_for_key(key, count).value_or(partition);
    if (std::ranges::count(homes, home) > 0) continue;
    homes.push_back(home);
    const bool wins_ties = std::ranges::count(homes, partition) > 0;
    if (home == partition || is_past(static_cast<std::size_t>(home), record, sample, newest, wins_ties))
      continue;
    waiting_ = true;
    return false;
  }
  return true;
}

bool ExpansionGate::is_past(std::size_t earlier, const Record& record, const EndOffsets& sample,
                            std::int32_t count, bool wins_ties) const {
  if (earlier >= sample.ends.size()) return true;  // It was taken of another topic of the same name.
  const Checkpoint& commit = commits_.at(earlier);
  Offset end = sample.ends.at(earlier);
  if (final_) end = std::min(end, final_->ends.at(earlier));
  if (commit.offset >= end) return true;
  if (!commit.expansion || commit.settled == 0 || commit.expansion->partitions < count) return false;

  const ExpansionProgress& mark = *commit.expansion;
  const WallTime stamp = stamp_of(record);
  const std::string key = record.key.value_or("");
  if (const auto first = mark.waiting.find(tag_of(key)); first != mark.waiting.end()) {
    return stamp < first->second || (stamp == first->second && wins_ties);
  }
  const KeyClassProgress& front = mark.key_classes.at(
      front_of(static_cast<PartitionId>(earlier), key, {commit.settled, mark.partitions}));
  const bool by_time = front.cleared < end && front.passed && stamp <= *front.passed;
  count_probe(Probe::fence_passed_by_time, by_time);
  return front.cleared >= end || by_time;
}

std::optional<SteadyTime> ExpansionGate::survey_time() const {
  if (!policy_.partition_for_key || surveying_) return std::nullopt;
  if (failed_) return surveyed_at_ + (4 * shortest_gap);
  if (recount_) return surveyed_at_;
  if (wanted_) return surveyed_at_ + (is_up() ? shortest_gap : Duration::zero());
  return surveyed_at_ + (is_up() ? gap_ : policy_.recount_interval);
}

DescribeSource ExpansionGate::start_survey(SteadyTime now) {
  const bool urgent = is_up() || (!recount_ && (wanted_ || !awaited_.empty()));
  if (!urgent && doubtful_.empty()) forgiven_ = misplaced_;

  if (wanted_) awaited_.push_back(std::exchange(wanted_, nullptr));
  surveying_ = true;
  recount_ = false;
  surveyed_at_ = now;
  doubtful_surveyed_ = doubtful_.size();
  return {is_up() ? 0 : settled_, urgent};
}

std::optional<MisplacedRecord> ExpansionGate::surveyed(SourceState source_state, SteadyTime now) {
  surveying_ = false;
  // Right after a growth, a broker may not have heard of it. Later, it is another topic of the same name.
  const bool outdated = source_state.partitions < partitions_ && now < grown_at_ + policy_.recount_interval;
  failed_ = source_state.partitions == 0 || outdated;
  if (failed_) return std::nullopt;
  counted_at_ = surveyed_at_;
  for (const auto& sample : std::exchange(awaited_, {}))
    *sample = {source_state.partitions, source_state.ends};
  const std::int32_t oldest = settled_;
  take_in(std::move(source_state), now);
  return find_misplaced(oldest == 0 ? settled_ : std::min(oldest, settled_));
}

void ExpansionGate::take_in(SourceState source_state, SteadyTime now) {
  if (source_state.partitions != std::exchange(partitions_, source_state.partitions)) {
    grown_at_ = now;
    final_.reset();
  }
  for (const Checkpoint& commit : source_state.commits) settled_ = std::max(settled_, commit.settled);
  if (settled_ == 0 || settled_ > partitions_) settled_ = partitions_;

  const bool news = commits_ != source_state.commits;
  gap_ = std::exchange(waiting_, false) && news ? shortest_gap : std::min(2 * gap_, longest_gap);
  commits_ = std::move(source_state.commits);
  if (is_up() && !final_ && surveyed_at_ >= grown_at_ + policy_.settle) {
    final_ = std::make_shared<const EndOffsets>(EndOffsets{partitions_, std::move(source_state.ends)});
  }
  const auto drained = [](const Checkpoint& commit, Offset end) { return commit.offset >= end; };
  if (is_up() && final_ && std::ranges::equal(commits_, final_->ends, drained)) {
    count_probe(Probe::fence_lifted);
    settled_ = partitions_;
  }
}

std::optional<MisplacedRecord> ExpansionGate::find_misplaced(std::int32_t oldest) {
  std::optional<MisplacedRecord> notable;
  const auto judged = doubtful_.begin() + static_cast<std::ptrdiff_t>(std::exchange(doubtful_surveyed_, 0));
  for (const MisplacedRecord& doubt : std::span{doubtful_.begin(), judged}) {
    std::int32_t count = oldest;
    while (count <= partitions_ && !is_home(doubt.send_id.partition, doubt.record->key.value_or(""), count))
      ++count;
    if (count > partitions_ && is_power_of_ten(++misplaced_)) {
      notable = {doubt.send_id, doubt.record, partitions_, misplaced_};
    }
  }
  doubtful_.erase(doubtful_.begin(), judged);
  return notable;
}

void ExpansionGate::annotate(Checkpoint& checkpoint, PartitionId partition, const PartitionBuffer& backlog,
                             bool paused) const {
  if (!policy_.partition_for_key) return;
  checkpoint.settled = settled_;
  if (is_up()) checkpoint.expansion = mark_of(partition, backlog, paused);
}

ExpansionProgress ExpansionGate::mark_of(PartitionId partition, const PartitionBuffer& backlog,
                                         bool paused) const {
  ExpansionProgress mark{.partitions = partitions_};
  std::array<std::size_t, 3> listed{};
  // Whatever follows a record in its partition was acknowledged after that one was stamped. Within one
  // millisecond that proves nothing, so a tie is given away only where it could otherwise be a deadlock.
  WallTime passed{};
  const auto stop_all = [&](Offset cleared, bool stalled) {
    for (KeyClassProgress& front : mark.key_classes) {
      if (!front.passed) front = {cleared, stalled ? std::optional{passed} : std::nullopt};
    }
    return mark;
  };
  const Offset reach = backlog.reach();
  for (const auto& [offset, entry] : backlog.unfinished()) {
    if (entry.staged) continue;
    const Record& record = *entry.record;
    passed = std::max(passed, stamp_of(record) - (entry.fenced ? Duration::zero() : tick));
    if (offset >= reach) return stop_all(offset, true);
    if (!record.key) continue;
    const std::size_t index = front_of(partition, *record.key, counts());
    KeyClassProgress& front = mark.key_classes.at(index);
    if (front.passed || !moves_on(partition, *record.key) || mark.waiting.contains(tag_of(*record.key)))
      continue;
    if (listed.at(index)++ < formats::max_waiting_keys.at(index)) {
      mark.waiting.emplace(tag_of(*record.key), stamp_of(record));
    } else {
      front = {offset, passed};
    }
  }
  return stop_all(backlog.unread(), paused);
}

std::size_t ExpansionGate::front_of(PartitionId partition, std::string_view key,
                                    std::pair<std::int32_t, std::int32_t> counts) const {
  if (is_home(partition, key, counts.first)) return 0;
  return is_home(partition, key, counts.second) ? 1 : 2;
}

bool ExpansionGate::is_home(PartitionId partition, std::string_view key, std::int32_t count) const {
  return policy_.partition_for_key(key, count) == partition;
}

bool ExpansionGate::moves_on(PartitionId partition, std::string_view key) const {
  bool was_home = false;
  for (std::int32_t count = settled_; count <= partitions_; ++count) {
    const bool home = is_home(partition, key, count);
    if (was_home && !home) return true;
    was_home = home;
  }
  return false;
}

}  // namespace tarry::core
