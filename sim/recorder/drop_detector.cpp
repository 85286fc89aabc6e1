#include "sim/recorder/drop_detector.hpp"

#include <vector>

#include "sim/recorder/commit_metadata.hpp"

namespace tarry::sim {

void DropDetector::on_commit(RouteProgress& progress, const CommittedOffset& commit, Instant now) {
  if (progress.route().schedule == Schedule::none) {
    on_fixed_delay_commit(progress, commit, now);
  } else {
    on_schedule_commit(progress, commit, now);
  }
}

void DropDetector::on_schedule_commit(RouteProgress& progress, const CommittedOffset& commit, Instant now) {
  const Route& route = progress.route();
  for (const RouteProgress::Place& place : progress.release(commit.partition, commit.offset)) {
    const props::RecordId id = progress.id_at(place);
    history_->emplace_back(props::Released{now, id, route.name});
    const bool cancelled =
        cancelled_.contains(id) || commands_.contains({route.name, props::CommandRecorded::Kind::cancel, id});
    if (!cancelled && !may_drop(route, id)) continue;
    if (!progress.mark_dropped(place)) continue;
    if (!cancelled) history_->emplace_back(props::Dropped{now, id, route.name});
  }
}

void DropDetector::on_fixed_delay_commit(RouteProgress& progress, const CommittedOffset& commit,
                                         Instant now) {
  const Route& route = progress.route();
  if (route.on_give_up != GiveUp::drop && commands_.empty()) return;
  const auto may_be_dropped = [&](props::RecordId id) { return may_drop(route, id); };
  std::vector<OffsetSpan> claimed = decode_finished_offsets(commit.offset, commit.metadata);
  claimed.push_back({progress.committed(commit.partition), commit.offset});
  for (const auto& [begin, end] : claimed) {
    for (const props::RecordId id : progress.mark_dropped(commit.partition, begin, end, may_be_dropped)) {
      history_->emplace_back(props::Dropped{now, id, route.name});
    }
  }
}

}  // namespace tarry::sim
