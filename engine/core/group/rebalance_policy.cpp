#include "engine/core/group/rebalance_policy.hpp"

#include <algorithm>
#include <utility>

#include "engine/base/assert.hpp"
#include "engine/base/probe.hpp"

namespace tarry::core {

RebalancePolicy::Partitions RebalancePolicy::on_assign(Partitions partitions, RebalanceProtocol protocol) {
  outdate_read();
  const bool is_incremental = protocol == RebalanceProtocol::cooperative;
  if (is_incremental && pending_) partitions.insert(partitions.end(), pending_->begin(), pending_->end());
  pending_ = std::move(partitions);
  return given_up_by_join(protocol);
}

RebalancePolicy::Partitions RebalancePolicy::given_up_by_join(RebalanceProtocol protocol) const {
  if (protocol == RebalanceProtocol::cooperative || revoking_) return {};
  return {owned_.begin(), owned_.end()};
}

void RebalancePolicy::remove_from_pending(std::span<const PartitionId> partitions) {
  outdate_read();
  if (!pending_) return;
  std::erase_if(*pending_, [&](PartitionId id) { return std::ranges::count(partitions, id) > 0; });
  if (pending_->empty()) pending_.reset();
}

void RebalancePolicy::decline_assignments() {
  outdate_read();
  declining_ = true;
}

void RebalancePolicy::outdate_read() {
  if (read_ == Read::in_flight) read_ = Read::outdated;
}

RebalancePolicy::Partitions RebalancePolicy::begin_revocation(std::span<const PartitionId> partitions) {
  Partitions& revoking = revoking_ ? *revoking_ : revoking_.emplace();
  for (const PartitionId id : partitions) {
    if (owned_.contains(id) && std::ranges::count(revoking, id) == 0) revoking.push_back(id);
    unread_.erase(id);
  }
  return revoking;
}

RebalancePolicy::Partitions RebalancePolicy::revoking_and_not_pending() const {
  Partitions partitions = revoking_.value_or(Partitions{});
  if (pending_)
    std::erase_if(partitions, [&](PartitionId id) { return std::ranges::count(*pending_, id) > 0; });
  return partitions;
}

std::optional<RebalancePolicy::Partitions> RebalancePolicy::end_revocation() {
  if (!revoking_) return std::nullopt;
  for (const PartitionId id : *revoking_) owned_.erase(id);
  return std::exchange(revoking_, std::nullopt);
}

std::optional<RebalancePolicy::Partitions> RebalancePolicy::partitions_to_read(SteadyTime now) {
  if (revoking_) return std::nullopt;
  if (pending_ && declining_) pending_->clear();
  if (pending_ && pending_->empty()) return pending_;
  if ((!pending_ && unread_.empty()) || declining_ || read_ != Read::none || now < read_at_)
    return std::nullopt;
  Partitions partitions = pending_.value_or(Partitions{});
  partitions.insert(partitions.end(), unread_.begin(), unread_.end());
  return partitions;
}

bool RebalancePolicy::on_read(const Checkpoints& checkpoints, SteadyTime now) {
  if (!previous_owner_.must_wait(checkpoints, now)) return true;
  count_probe(Probe::previous_owner_awaited);
  read_at_ = now + PreviousOwnerWait::poll_interval;
  return false;
}

bool RebalancePolicy::accept(RebalanceProtocol protocol, bool has_joined_again) {
  TARRY_ASSERT(pending_ && !revoking_);
  const Partitions partitions = std::move(*pending_);
  pending_.reset();
  if (protocol == RebalanceProtocol::eager && has_joined_again) return false;
  owned_.insert(partitions.begin(), partitions.end());
  unread_.insert(partitions.begin(), partitions.end());
  return true;
}

void RebalancePolicy::take(const Checkpoints& checkpoints) {
  for (const auto& [id, checkpoint] : checkpoints) unread_.erase(id);
}

}  // namespace tarry::core
