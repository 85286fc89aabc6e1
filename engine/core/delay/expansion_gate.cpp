// How the ExpansionGate learns the state of the source. expansion_gate_progress.cpp decides from that state.

#include "engine/core/delay/expansion_gate.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "engine/base/assert.hpp"
#include "engine/base/probe.hpp"

namespace tarry::core {
namespace {

// After this many misplaced records with no lull, further ones no longer count as a sign of an expansion.
// Otherwise a wrong `partitioner` would delay every record by a request.
constexpr std::uint64_t max_suspects = 16;

// This many records are enough to rule out every partitioner that does not fit.
constexpr std::size_t max_suspects_to_learn_from = 4096;

// Two expansions between two counts can move a key away and back unseen. So while keyed records are coming,
// the source is counted more often than any producer refreshes its metadata.
constexpr Duration busy_recount_interval = std::chrono::seconds{1};
constexpr Duration busy_for = std::chrono::minutes{1};

bool is_power_of_ten(std::uint64_t number) {
  while (number % 10 == 0) number /= 10;
  return number == 1;
}

}  // namespace

void ExpansionGate::on_assigned(const std::optional<Checkpoint>& checkpoint) {
  needs_recount_ = true;
  if (counts_.current == 0 && checkpoint)
    counts_.settled = std::max(counts_.settled, checkpoint->settled_count);
}

std::shared_ptr<const EndOffsets> ExpansionGate::on_fetched(const SendId& send_id, const RecordPtr& record,
                                                            SteadyTime now, Duration until_due) {
  const BytesView key = record->key();
  if (!is_enabled() || !key) return nullptr;
  // Only an empty key can be placed at random.
  if (key->empty() && placement_.is_known() && !placement_.home(*key, 1)) return nullptr;
  const auto at_home = [&, text = *key](std::int32_t count) {
    return placement_.is_home(send_id.partition, text, count);
  };

  const bool count_is_fresh = is_count_fresh(now, until_due);
  if (!counts_often(now)) idle_until_ = now;
  busy_until_ = now + busy_for;
  // A route that names no partitioner must learn from every record that could teach it something.
  const bool has_room_for_suspect =
      placement_.is_promised() ? suspects_.size() < max_suspects
                               : placement_.has_candidates() && suspects_.size() < max_suspects_to_learn_from;
  if (count_is_fresh && at_home(counts_.current)) {
    std::int32_t count = counts_.settled;
    while (count < counts_.current && at_home(count)) ++count;
    if (count == counts_.current) return nullptr;  // The key has never moved.
    if (final_end_offsets_) return final_end_offsets_;
  } else if (count_is_fresh && !is_active() && misplaced_ >= misplaced_at_last_lull_ + max_suspects) {
    if (has_room_for_suspect) suspects_.push_back({send_id, record, 0, 0});
    return nullptr;
  } else if (has_room_for_suspect && (counts_.current == 0 || !at_home(counts_.current))) {
    suspects_.push_back({send_id, record, 0, 0});
  }
  if (!unrequested_end_offsets_) unrequested_end_offsets_ = std::make_shared<EndOffsets>();
  return unrequested_end_offsets_;
}

// While the count is fresh, we cannot have missed two expansions. So a key that is at home under that count
// has not moved away and back without our knowledge. Only backdated records that end an idle time on a
// route with a long delay take an older count, while the next one is on its way.
bool ExpansionGate::is_count_fresh(SteadyTime now, Duration until_due) const {
  const bool has_time = until_due >= time_to_count;
  const Duration max_age = has_time || (counts_often(now) && now >= idle_until_ + time_to_count)
                               ? 3 * busy_recount_interval
                               : 2 * settings_.recount_interval;
  return counts_.current > 0 && now < counted_at_ + max_age;
}

std::optional<SteadyTime> ExpansionGate::next_describe_at() const {
  if (!is_enabled() || request_in_flight_) return std::nullopt;
  if (last_request_failed_) return requested_at_ + (4 * min_describe_interval);
  if (needs_recount_) return requested_at_;
  if (unrequested_end_offsets_ && is_active()) return requested_at_ + min_describe_interval;
  if (unrequested_end_offsets_)
    return requested_at_ + (placement_.has_candidates() ? Duration::zero() : min_recount_interval);
  if (is_active()) return requested_at_ + describe_interval_;
  return requested_at_ + (counts_often(requested_at_) ? busy_recount_interval : settings_.recount_interval);
}

DescribeSource ExpansionGate::start_describe(SteadyTime now) {
  TARRY_ASSERT(!request_in_flight_);
  const bool records_wait = unrequested_end_offsets_ || !requested_end_offsets_.empty();
  // An urgent request keeps its connection open. Until the placement is known, the next record will need it.
  const bool next_record_waits = !placement_.is_known() && counts_.current != 1;
  const bool urgent = is_active() || next_record_waits || (!needs_recount_ && records_wait);
  if (!urgent && suspects_.empty()) misplaced_at_last_lull_ = misplaced_;

  if (unrequested_end_offsets_)
    requested_end_offsets_.push_back(std::exchange(unrequested_end_offsets_, nullptr));
  request_in_flight_ = true;
  needs_recount_ = false;
  requested_at_ = now;
  suspects_before_request_ = suspects_.size();
  return {is_active() ? 0 : counts_.settled, urgent};
}

std::optional<MisplacedRecord> ExpansionGate::on_source_state(SourceState state, SteadyTime now) {
  TARRY_ASSERT(request_in_flight_);
  request_in_flight_ = false;
  // Soon after an expansion, a smaller count comes from a broker that has not heard of it. Later, a smaller
  // count means that the topic was deleted and created again.
  const bool outdated = state.partitions < counts_.current && now < expanded_at_ + settings_.recount_interval;
  last_request_failed_ = state.partitions == 0 || outdated;
  if (last_request_failed_) return std::nullopt;
  counted_at_ = requested_at_;
  for (const auto& end_offsets : std::exchange(requested_end_offsets_, {})) {
    *end_offsets = {state.partitions, state.ends};
  }
  const std::int32_t settled_before = counts_.settled;
  update_counts(std::move(state), now);
  TARRY_ASSERT(0 < counts_.settled && counts_.settled <= counts_.current);
  return judge_suspects(settled_before == 0 ? counts_.settled : std::min(settled_before, counts_.settled));
}

void ExpansionGate::update_counts(SourceState state, SteadyTime now) {
  if (state.partitions != std::exchange(counts_.current, state.partitions)) {
    expanded_at_ = now;
    final_end_offsets_.reset();
  }
  for (const Checkpoint& each : state.checkpoints) {
    counts_.settled = std::max(counts_.settled, each.settled_count);
    if (each.expansion && each.expansion->candidates) placement_.learn_from(*each.expansion->candidates);
  }
  if (counts_.settled == 0 || counts_.settled > counts_.current) counts_.settled = counts_.current;

  // Ask often while records are waiting and the other partitions are making progress.
  const bool others_progressed = checkpoints_ != state.checkpoints;
  describe_interval_ = std::exchange(refused_since_last_reply_, false) && others_progressed
                           ? min_describe_interval
                           : std::min(2 * describe_interval_, max_describe_interval);
  checkpoints_ = std::move(state.checkpoints);
  if (is_active() && !final_end_offsets_ && requested_at_ >= expanded_at_ + settings_.settle) {
    final_end_offsets_ =
        std::make_shared<const EndOffsets>(EndOffsets{counts_.current, std::move(state.ends)});
  }
  const auto has_reached = [](const Checkpoint& checkpoint, Offset end) { return checkpoint.offset >= end; };
  if (is_active() && final_end_offsets_ &&
      std::ranges::equal(checkpoints_, final_end_offsets_->ends, has_reached)) {
    count_probe(Probe::expansion_settled);
    counts_.settled = counts_.current;
  }
}

// A suspect contradicts a partitioner if no count from `smallest_count` to the current one explains its
// partition. If the user has promised that partitioner, the suspect is misplaced.
std::optional<MisplacedRecord> ExpansionGate::judge_suspects(std::int32_t smallest_count) {
  std::optional<MisplacedRecord> to_report;
  const auto end =
      suspects_.begin() + static_cast<std::ptrdiff_t>(std::exchange(suspects_before_request_, 0));
  for (const MisplacedRecord& suspect : std::span{suspects_.begin(), end}) {
    const std::string_view key = suspect.record->key().value_or("");
    placement_.learn_from(suspect.send_id.partition, key, {smallest_count, counts_.current});
    if (!placement_.is_promised()) continue;
    std::int32_t count = smallest_count;
    while (count <= counts_.current && !placement_.is_home(suspect.send_id.partition, key, count)) ++count;
    if (count > counts_.current && is_power_of_ten(++misplaced_)) {
      to_report = {suspect.send_id, suspect.record, counts_.current, misplaced_};
    }
  }
  suspects_.erase(suspects_.begin(), end);
  return to_report;
}

}  // namespace tarry::core
