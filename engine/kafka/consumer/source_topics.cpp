// How the Source deals with topics that are truncated, or deleted and made again.

#include "engine/base/target.hpp"
#include "engine/kafka/consumer/source.hpp"
#include "engine/os/log.hpp"

namespace tarry::kafka {

std::uint64_t Source::look_at_topics() {
  topic_watch_.submit(++last_look_);
  return last_look_;
}

void Source::take_topic_changes() {
  for (const TopicWatch::Reply& change : topic_watch_.take_replies()) {
    if (change.topic == route_.from) {
      on_source_identified(change.tag);
      answered_look_ = change.look;
    } else {
      on_target_made_anew(change, change.topic == route_.to);
    }
  }
  if (!target_cluster_watch_) return;
  for (const TopicWatch::Reply& change : target_cluster_watch_->take_replies())
    on_target_made_anew(change, change.topic == target_topic(route_));
}

void Source::on_target_made_anew(const TopicWatch::Reply& change, bool is_route_target) {
  targets_made_anew_.push_back(change.topic);
  wake_();
  if (change.is_first_sight) return;
  if (change.topic == route_.store) {
    log::error("{}: its store {} was deleted and made again, and the schedules in it are lost", route_.name,
               change.topic);
  } else {
    log::warn("{}: the topic {} was deleted and made again", route_.name, change.topic);
  }
  // The partition counts that the route has committed are dropped when it takes its partitions again.
  if (change.has_shrunk && is_route_target && pins_target_partitions(route_))
    reason_to_replace_ = "its target has fewer partitions";
}

void Source::on_source_identified(std::optional<TopicTag> tag) {
  if (!tag || source_was_made_anew_) return;
  source_was_made_anew_ = topic_tag_.value_or(*tag) != tag;
  if (source_was_made_anew_) {
    log::error("{}: the source {} was deleted and made again, and is read from its start", route_.name,
               route_.from);
    reason_to_replace_ = "its offsets belong to the deleted topic";
    wake_();
    return;
  }
  topic_tag_ = tag;
}

// A source that was made anew looks truncated too. Its records must not be forwarded under the old topic's
// tag, because the next consumer would then repeat them.
std::optional<core::Event> Source::report_truncation() {
  if (source_was_made_anew_) return std::nullopt;
  for (auto& [id, partition] : partitions_) {
    const std::optional<Offset> offset = partition.position.truncated_at();
    if (!offset || !partition.awaited_look || *partition.awaited_look > answered_look_) continue;
    partition.awaited_look.reset();
    log::error(
        "{}: partition {} no longer has the records that were read from offset {} on; reading it again",
        route_.name, static_cast<int>(id), offset->value);
    return core::LogTruncated{id, *offset};
  }
  return std::nullopt;
}

}  // namespace tarry::kafka
