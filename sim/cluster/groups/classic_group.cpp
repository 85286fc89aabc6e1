#include "sim/cluster/groups/classic_group.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace tarry::sim {

const protocol::JoinGroup::Protocol* ClassicGroup::Member::find_protocol(const std::string& name) const {
  const auto found = std::ranges::find(protocols, name, &JoinGroup::Protocol::name);
  return found == protocols.end() ? nullptr : &*found;
}

void ClassicGroup::Member::answer(JoinGroup::Response response) {
  if (!join) return;
  join->set(std::move(response));
  join.reset();
  restart_session();
}

void ClassicGroup::Member::answer(SyncGroup::Response response) {
  if (!sync) return;
  sync->set(std::move(response));
  sync.reset();
  restart_session();
}

std::string ClassicGroup::static_member(const protocol::NullableString& instance) const {
  for (const auto& [id, member] : current_.members) {
    if (instance && member.instance == instance) return id;
  }
  return {};
}

Error ClassicGroup::check_member(const std::string& id, const protocol::NullableString& instance) const {
  if (instance) {
    const std::string holder = static_member(instance);
    if (holder.empty()) return Error::unknown_member_id;
    if (holder != id) return Error::fenced_instance_id;
  }
  return current_.members.contains(id) ? Error::none : Error::unknown_member_id;
}

Error ClassicGroup::check_generation(const protocol::Committer& member) const {
  const Error error = check_member(member.member, member.instance);
  return error == Error::none && member.generation != current_.id ? Error::illegal_generation : error;
}

Duration ClassicGroup::rebalance_timeout() const {
  Duration longest{};
  for (const auto& [id, member] : current_.members) longest = std::max(longest, member.rebalance_timeout);
  return longest;
}

protocol::SyncGroup::Response ClassicGroup::assignment_of(const Member& member) const {
  return {Error::none, member.assignment, protocol_type_, current_.protocol};
}

Promise<protocol::SyncGroup::Response> ClassicGroup::sync(const SyncGroup& request) {
  using Response = SyncGroup::Response;
  if (const Error error = check_generation({request.generation, request.member, request.instance});
      error != Error::none)
    return Response{error};
  if (request.protocol_type.value_or(protocol_type_) != protocol_type_ ||
      request.protocol.value_or(current_.protocol) != current_.protocol)
    return Response{Error::inconsistent_group_protocol};
  if (state_ == State::preparing) return Response{Error::rebalance_in_progress};

  Member& member = current_.members.at(request.member);
  member.owes_sync = false;
  if (state_ == State::stable) return assignment_of(member);
  member.answer(Response{Error::rebalance_in_progress});
  Promise<Response> promise = member.sync.emplace();
  if (request.member != current_.leader) return promise;

  for (const auto& [id, assignment] : request.assignments) {
    if (const auto found = current_.members.find(id); found != current_.members.end())
      found->second.assignment = assignment;
  }
  state_ = State::stable;
  for (auto& [id, each] : current_.members) each.answer(assignment_of(each));
  store_generation();
  return promise;
}

Error ClassicGroup::heartbeat(const protocol::Heartbeat& request) {
  if (const Error error = check_generation({request.generation, request.member, request.instance});
      error != Error::none)
    return error;
  current_.members.at(request.member).restart_session();
  return state_ == State::preparing ? Error::rebalance_in_progress : Error::none;
}

Error ClassicGroup::leave(const protocol::LeaveGroup::Member& leaver) {
  // An admin client removes a static member by its instance id alone.
  const std::string id = leaver.id.empty() ? static_member(leaver.instance) : leaver.id;
  if (issued_ids_.erase(id) == 0) {
    if (const Error error = check_member(id, leaver.instance); error != Error::none) return error;
    remove(id);
  }
  if (state_ != State::empty) on_members_changed();
  return Error::none;
}

Error ClassicGroup::admit_commit(const protocol::Committer& committer, const TopicPartition& /*partition*/,
                                 bool in_transaction) {
  if (committer.generation < 0 && state_ == State::empty) return Error::none;
  const bool is_outsider = committer.generation < 0 && committer.member.empty() && !committer.instance;
  if (is_outsider) return in_transaction ? Error::none : Error::unknown_member_id;
  if (const Error error = check_generation(committer); error != Error::none || in_transaction) return error;
  if (state_ == State::completing) return Error::rebalance_in_progress;
  current_.members.at(committer.member).restart_session();
  return Error::none;
}

void ClassicGroup::remove(const std::string& id) {
  Member& member = current_.members.at(id);
  member.answer(JoinGroup::Response{Error::unknown_member_id});
  member.answer(SyncGroup::Response{Error::unknown_member_id});
  current_.members.erase(id);
}

void ClassicGroup::store_generation() {
  stored_ = current_;
  for (auto& [id, member] : stored_.members) member.owes_sync = false;
}

Instant ClassicGroup::next_deadline() const {
  Instant next = phase_deadline_;
  for (const auto& [id, deadline] : issued_ids_) next = std::min(next, deadline);
  for (const auto& [id, member] : current_.members) next = std::min(next, member.deadline());
  return next;
}

void ClassicGroup::expire() {
  const Instant now = Brokers::now();
  const bool ids_expired =
      std::erase_if(issued_ids_, [&](const auto& issued) { return issued.second <= now; }) > 0;
  const bool syncs_are_overdue = state_ != State::preparing && phase_deadline_ <= now;
  if (syncs_are_overdue) phase_deadline_ = never;
  std::vector<std::string> expired;
  for (const auto& [id, member] : current_.members) {
    if (member.deadline() <= now || (syncs_are_overdue && member.owes_sync)) expired.push_back(id);
  }
  for (const std::string& id : expired) remove(id);
  if (!expired.empty() || (ids_expired && state_ == State::preparing)) on_members_changed();
  if (state_ == State::preparing && phase_deadline_ <= now) on_join_deadline();
}

void ClassicGroup::move_coordinator(Instant loaded_at) {
  for (auto& [id, member] : current_.members) {
    member.answer(JoinGroup::Response{Error::not_coordinator, id});
    member.answer(SyncGroup::Response{Error::not_coordinator});
  }
  current_ = stored_;
  for (auto& [id, member] : current_.members) member.session_ends = after(loaded_at, member.session_timeout);
  state_ = current_.members.empty() ? State::empty : State::stable;
  issued_ids_.clear();
  initial_delay_.reset();
  phase_deadline_ = never;
}

bool ClassicGroup::rebalance() {
  if (state_ != State::stable) return false;
  on_members_changed();
  return true;
}

std::string ClassicGroup::state() const {
  return std::array{"Empty", "PreparingRebalance", "CompletingRebalance", "Stable"}.at(
      static_cast<std::size_t>(state_));
}

bool ClassicGroup::may_read(const std::string& topic) const {
  if (state_ != State::stable || protocol_type_ != "consumer") return state_ != State::empty;
  return std::ranges::any_of(current_.members, [&](const auto& each) {
    const protocol::Blob& metadata = each.second.find_protocol(current_.protocol)->metadata;
    return std::ranges::count(protocol::decode_embedded<protocol::Subscription>(metadata).topics, topic) > 0;
  });
}

protocol::DescribeGroups::Group ClassicGroup::describe(const std::string& name) const {
  const bool is_stable = state_ == State::stable;
  protocol::DescribeGroups::Group group{name, Error::none, state(), protocol_type_,
                                        is_stable ? current_.protocol : ""};
  for (const auto& [id, member] : current_.members) {
    auto& described = group.members.emplace_back(
        protocol::DescribeGroups::Member{id, member.instance, member.client_id, "/127.0.0.1"});
    if (!is_stable) continue;
    described.metadata = member.find_protocol(current_.protocol)->metadata;
    described.assignment = member.assignment;
  }
  return group;
}

}  // namespace tarry::sim
