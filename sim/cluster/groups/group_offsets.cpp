#include "sim/cluster/groups/group_offsets.hpp"

#include <algorithm>
#include <utility>

namespace tarry::sim {
namespace {

/// Kafka's `offsets.retention.minutes`.
constexpr std::chrono::days retention{7};
constexpr std::chrono::seconds expiry_check_interval{5};

bool has_expired(const std::string& topic, const GroupOffsets::Offset& offset, const Membership& members) {
  // A classic group that has had members keeps all its offsets for that long after the last has left.
  const bool counts_from_leaving =
      members.is_empty() && members.type() == "classic" && !members.protocol_type().empty();
  const Instant by_retention =
      (counts_from_leaving ? members.empty_since() : offset.committed_at) + retention;
  return (offset.expires_at != never ? offset.expires_at : by_retention) <= Brokers::now() &&
         !members.may_read(topic);
}

}  // namespace

bool GroupOffsets::is_pending(const TopicPartition& partition) const {
  return std::ranges::any_of(pending_, [&](const auto& each) { return each.second.contains(partition); });
}

GroupOffsets::Offsets GroupOffsets::pending_of(std::int64_t producer) const {
  const auto found = pending_.find(producer);
  Offsets offsets = found == pending_.end() ? Offsets{} : found->second;
  std::erase_if(offsets, [this](const auto& each) {
    const auto current = committed_.find(each.first);
    return current != committed_.end() && current->second.rank > each.second.rank;
  });
  return offsets;
}

void GroupOffsets::commit(const TopicPartition& partition, Offset offset) {
  offset.rank = ++last_rank_;
  committed_.insert_or_assign(partition, std::move(offset));
}

void GroupOffsets::add_to_transaction(std::int64_t producer, const TopicPartition& partition, Offset offset) {
  offset.rank = ++last_rank_;
  pending_[producer].insert_or_assign(partition, std::move(offset));
}

void GroupOffsets::end_transaction(std::int64_t producer, bool commit) {
  if (commit) {
    for (auto& [partition, offset] : pending_of(producer))
      committed_.insert_or_assign(partition, std::move(offset));
  }
  pending_.erase(producer);
}

void GroupOffsets::remove_outdated(Logs& logs, const Membership& members) {
  if (std::exchange(topics_version_, logs.topics_version()) != logs.topics_version()) {
    const auto is_of_deleted_topic = [&](const auto& each) {
      return logs.find(each.second.topic_id) == nullptr;
    };
    std::erase_if(committed_, is_of_deleted_topic);
    for (auto& [producer, offsets] : pending_) std::erase_if(offsets, is_of_deleted_topic);
  }
  if (Brokers::now() < checked_at_ + expiry_check_interval) return;
  checked_at_ = Brokers::now();
  std::erase_if(committed_, [&](const auto& each) {
    return has_expired(each.first.topic, each.second, members) && !is_pending(each.first);
  });
}

}  // namespace tarry::sim
