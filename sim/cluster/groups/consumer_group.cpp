#include "sim/cluster/groups/consumer_group.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace tarry::sim {
namespace {

using Heartbeat = ConsumerGroup::Heartbeat;

std::set<PartitionById> to_set(const Heartbeat::Partitions& topics) {
  std::set<PartitionById> partitions;
  for (const auto& topic : topics) {
    for (const std::int32_t index : topic.partitions) partitions.emplace(topic.id, index);
  }
  return partitions;
}

std::set<PartitionById> keys_of(const std::map<PartitionById, std::int32_t>& partitions) {
  const auto keys = partitions | std::views::keys;
  return {keys.begin(), keys.end()};
}

template <typename Topic>
std::vector<Topic> by_topic(const std::set<PartitionById>& partitions) {
  std::vector<Topic> topics;
  for (const auto& [id, index] : partitions) {
    if (topics.empty() || topics.back().id != id) topics.emplace_back().id = id;
    topics.back().partitions.push_back(index);
  }
  return topics;
}

}  // namespace

Error ConsumerGroup::validate(const Caller& caller, const Heartbeat& request) {
  const bool is_joining = request.epoch == Heartbeat::joining;
  const bool lacks_id = request.member.empty() && (caller.version > 0 || !is_joining);
  const bool is_complete_join = request.rebalance_timeout >= Duration::zero() && request.owned &&
                                request.owned->empty() && (request.topics || request.topic_regex);
  const bool has_valid_epoch =
      request.epoch >= (request.instance ? Heartbeat::leaving_for_a_while : Heartbeat::leaving);
  if (request.group.empty() || lacks_id || request.instance == "" || !has_valid_epoch ||
      (is_joining && !is_complete_join))
    return Error::invalid_request;
  if (request.assignor && request.assignor != "uniform" && request.assignor != "range")
    return Error::unsupported_assignor;
  if (request.topic_regex && !compile_topic_pattern(*request.topic_regex))
    return Error::invalid_regular_expression;
  return Error::none;
}

ConsumerGroup::Outcome ConsumerGroup::heartbeat(const Caller& caller, const Heartbeat& request,
                                                const std::string& id) {
  if (const Error error = admit(request, id); error != Error::none) return {{error}};
  Member& member = members_.at(id);
  if (request.epoch < 0) {
    if (request.epoch == Heartbeat::leaving) {
      remove(id);
    } else {
      member.epoch = request.epoch;
      member.revoking.clear();
      member.must_revoke_by = never;
    }
    return {{Error::none, id, request.epoch}};
  }

  update_target(update(member, caller, request));
  const std::set<PartitionById> before = keys_of(member.assigned);
  const bool was_revoking = !member.revoking.empty();
  reconcile(id, member, request);
  member.session_ends = Brokers::now() + session_timeout;

  Outcome outcome{{Error::none, id, member.epoch, heartbeat_interval}};
  std::set<PartitionById> after = keys_of(member.assigned);
  // A client repeats everything when it is not sure of its state.
  const bool is_full = request.rebalance_timeout >= Duration::zero() &&
                       (request.topics || request.topic_regex) && request.owned;
  if (is_full || after != before)
    outcome.response.assignment = {by_topic<Heartbeat::Partitions::value_type>(after)};
  if (outcome.response.assignment || (was_revoking && member.revoking.empty()))
    outcome.assignment = std::move(after);
  return outcome;
}

Error ConsumerGroup::admit(const Heartbeat& request, const std::string& id) {
  if (request.epoch == Heartbeat::joining) return admit_joiner(request, id);
  if (request.instance) {
    const auto holder = std::ranges::find_if(
        members_, [&](const auto& each) { return each.second.instance == request.instance; });
    if (holder == members_.end()) return Error::unknown_member_id;
    if (holder->first != id) return Error::fenced_instance_id;
  }
  const auto found = members_.find(id);
  if (found == members_.end()) return Error::unknown_member_id;
  const Member& member = found->second;
  if (request.epoch < 0 || request.epoch == member.epoch) return Error::none;
  const bool missed_an_answer = request.epoch < member.epoch && request.epoch == member.previous_epoch &&
                                request.owned &&
                                std::ranges::includes(keys_of(member.assigned), to_set(*request.owned));
  return missed_an_answer ? Error::none : Error::fenced_member_epoch;
}

Error ConsumerGroup::admit_joiner(const Heartbeat& request, const std::string& id) {
  const auto holder = std::ranges::find_if(members_, [&](const auto& each) {
    return request.instance && each.second.instance == request.instance;
  });
  if (holder == members_.end()) {
    members_.try_emplace(id, Member{request.instance});
    return Error::none;
  }
  if (!holder->second.has_left()) return holder->first == id ? Error::none : Error::unreleased_instance_id;
  // A static member that has come back takes over what it had.
  auto member = members_.extract(holder);
  std::set<PartitionById> target = std::move(target_[member.key()]);
  target_.erase(member.key());
  target_[id] = std::move(target);
  for (auto& [topic, subscribed] : subscriptions_) {
    if (subscribed.members.erase(member.key()) > 0) subscribed.members.insert(id);
  }
  member.key() = id;
  member.mapped().epoch = member.mapped().previous_epoch = 0;
  for (auto& [partition, since] : member.mapped().assigned) since = 0;
  members_.insert(std::move(member));
  return Error::none;
}

bool ConsumerGroup::update(Member& member, const Caller& caller, const Heartbeat& request) {
  const auto before = std::tuple{member.topics, member.topic_regex.value_or(""), member.assignor};
  member.client_id = caller.client.client_id;
  if (request.rebalance_timeout >= Duration::zero()) member.rebalance_timeout = request.rebalance_timeout;
  if (request.topics) member.topics = {request.topics->begin(), request.topics->end()};
  if (request.assignor) member.assignor = request.assignor;
  if (request.topic_regex) {
    member.topic_regex = request.topic_regex;
    member.pattern = compile_topic_pattern(*request.topic_regex);
  }
  return before != std::tuple{member.topics, member.topic_regex.value_or(""), member.assignor};
}

Subscriptions ConsumerGroup::subscriptions() const {
  Subscriptions found;
  for (const auto& [name, topic] : logs_->topics()) {
    for (const auto& [id, member] : members_) {
      if (member.reads(name))
        found.try_emplace(topic.id, SubscribedTopic{topic.partition_count()})
            .first->second.members.insert(id);
    }
  }
  return found;
}

std::string ConsumerGroup::assignor() const {
  int lead_of_range = 0;
  for (const auto& [id, member] : members_) {
    if (member.assignor) lead_of_range += member.assignor == "range" ? 1 : -1;
  }
  return lead_of_range > 0 ? "range" : "uniform";
}

void ConsumerGroup::update_target(bool subscription_changed) {
  const bool topics_changed =
      std::exchange(topics_version_, logs_->topics_version()) != logs_->topics_version();
  if (subscription_changed || (topics_changed && subscriptions() != subscriptions_)) ++epoch_;
  if (target_epoch_ == epoch_) return;
  subscriptions_ = subscriptions();
  target_ = assignor() == "range" ? assign_range(subscriptions_) : assign_uniform(subscriptions_, target_);
  target_epoch_ = epoch_;
}

void ConsumerGroup::reconcile(const std::string& id, Member& member, const Heartbeat& request) {
  const std::set<PartitionById>& target = target_of(id);
  const bool was_revoking = !member.revoking.empty();
  const std::set<PartitionById> owned = to_set(request.owned.value_or(Heartbeat::Partitions{}));
  const auto still_owns_revoked = [&] {
    return std::ranges::any_of(
        member.revoking, [&](const auto& each) { return !request.owned || owned.contains(each.first); });
  };
  if (still_owns_revoked()) return;

  member.revoking.clear();
  for (const PartitionById& partition : keys_of(member.assigned)) {
    if (!target.contains(partition)) member.revoking.insert(member.assigned.extract(partition));
  }
  if (still_owns_revoked()) {
    member.previous_epoch = member.epoch;
    member.must_revoke_by = Brokers::now() + member.rebalance_timeout;
    return;
  }

  member.revoking.clear();
  member.must_revoke_by = never;
  const std::size_t size_before = member.assigned.size();
  for (const PartitionById& partition : target) {
    if (!is_owned(partition)) member.assigned.emplace(partition, target_epoch_);
  }
  if (was_revoking || member.epoch != target_epoch_ || member.assigned.size() != size_before)
    member.previous_epoch = std::exchange(member.epoch, target_epoch_);
}

bool ConsumerGroup::is_owned(const PartitionById& partition) const {
  return std::ranges::any_of(members_, [&](const auto& each) {
    return each.second.assigned.contains(partition) || each.second.revoking.contains(partition);
  });
}

const std::set<PartitionById>& ConsumerGroup::target_of(const std::string& id) const {
  static const std::set<PartitionById> none;
  const auto found = target_.find(id);
  return found == target_.end() ? none : found->second;
}

void ConsumerGroup::remove(const std::string& id) {
  target_.erase(id);
  members_.erase(id);
  ++epoch_;
  emptied_at_ = Brokers::now();
}

Error ConsumerGroup::check_epoch(const std::string& id, std::int32_t epoch) const {
  const auto found = members_.find(id);
  if (found == members_.end()) return Error::unknown_member_id;
  return found->second.epoch == epoch ? Error::none : Error::stale_member_epoch;
}

Error ConsumerGroup::admit_commit(const protocol::Committer& committer, const TopicPartition& partition,
                                  bool in_transaction) {
  const bool is_outsider = committer.generation < 0 && committer.member.empty() && !committer.instance;
  if ((committer.generation < 0 && members_.empty()) || (is_outsider && in_transaction)) return Error::none;
  const Error error = check_epoch(committer.member, committer.generation);
  if (error != Error::stale_member_epoch) return error;
  // An older epoch will do for a partition that the member has owned ever since (KIP-1251).
  const Member& member = members_.at(committer.member);
  const PartitionById wanted{logs_->find(partition.topic)->id, partition.index};
  for (const OwnedPartitions* owned : {&member.assigned, &member.revoking}) {
    const auto since = owned->find(wanted);
    if (since != owned->end() && since->second <= committer.generation && committer.generation < member.epoch)
      return Error::none;
  }
  return in_transaction ? Error::illegal_generation : error;
}

Instant ConsumerGroup::next_deadline() const {
  Instant next = never;
  for (const auto& [id, member] : members_)
    next = std::min({next, member.session_ends, member.must_revoke_by});
  return next;
}

void ConsumerGroup::expire() {
  std::vector<std::string> expired;
  for (const auto& [id, member] : members_) {
    if (std::min(member.session_ends, member.must_revoke_by) <= Brokers::now()) expired.push_back(id);
  }
  for (const std::string& id : expired) remove(id);
}

void ConsumerGroup::move_coordinator(Instant loaded_at) {
  for (auto& [id, member] : members_) {
    member.session_ends = after(loaded_at, session_timeout);
    if (!member.revoking.empty()) member.must_revoke_by = after(loaded_at, member.rebalance_timeout);
  }
}

bool ConsumerGroup::rebalance() {
  if (state() != "Stable") return false;
  ++epoch_;
  return true;
}

std::string ConsumerGroup::state() const {
  if (members_.empty()) return "Empty";
  if (epoch_ > target_epoch_) return "Assigning";
  const bool all_have_their_target = std::ranges::all_of(members_, [this](const auto& each) {
    const Member& member = each.second;
    return member.epoch == target_epoch_ && member.revoking.empty() &&
           member.assigned.size() == target_of(each.first).size();
  });
  return all_have_their_target ? "Stable" : "Reconciling";
}

bool ConsumerGroup::may_read(const std::string& topic) const {
  return std::ranges::any_of(members_, [&](const auto& each) { return each.second.reads(topic); });
}

protocol::ConsumerGroupDescribe::Group ConsumerGroup::describe(const std::string& name) const {
  using Describe = protocol::ConsumerGroupDescribe;
  const auto with_names = [this](const std::set<PartitionById>& partitions) {
    std::vector<Describe::Topic> topics = by_topic<Describe::Topic>(partitions);
    std::erase_if(topics, [this](const Describe::Topic& topic) { return logs_->find(topic.id) == nullptr; });
    for (Describe::Topic& topic : topics) topic.name = logs_->find(topic.id)->name;
    return Describe::Assignment{std::move(topics)};
  };
  Describe::Group group{name, Error::none, state(), epoch_, target_epoch_, assignor()};
  for (const auto& [id, member] : members_) {
    group.members.push_back({id,
                             member.instance,
                             member.epoch,
                             member.client_id,
                             "/127.0.0.1",
                             {member.topics.begin(), member.topics.end()},
                             member.topic_regex,
                             with_names(keys_of(member.assigned)),
                             with_names(target_of(id))});
  }
  return group;
}

}  // namespace tarry::sim
