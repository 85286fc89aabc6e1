// How members join a ClassicGroup, and how the next generation is formed from them.

#include <algorithm>
#include <utility>

#include "sim/cluster/groups/classic_group.hpp"

namespace tarry::sim {
namespace {

using Response = protocol::JoinGroup::Response;

/// Kafka's `group.initial.rebalance.delay.ms`.
constexpr std::chrono::seconds initial_rebalance_delay{3};
constexpr protocol::Version first_version_that_asks_for_an_id = 4;
constexpr protocol::Version first_version_that_skips_assignment = 9;

}  // namespace

Promise<Response> ClassicGroup::join(const Caller& caller, const JoinGroup& request,
                                     const std::string& new_id) {
  if (!accepts_protocols(request)) return Response{Error::inconsistent_group_protocol, request.member};
  if (issued_ids_.erase(request.member) > 0) return await_generation(caller, request, request.member);
  if (!request.member.empty()) return join_again(caller, request);
  if (!static_member(request.instance).empty()) return replace_static_member(caller, request, new_id);
  if (request.instance || caller.version < first_version_that_asks_for_an_id)
    return await_generation(caller, request, new_id);
  issued_ids_[new_id] = Brokers::now() + request.session_timeout;
  return Response{Error::member_id_required, new_id};
}

bool ClassicGroup::all_support(const std::string& protocol) const {
  return std::ranges::all_of(
      current_.members, [&](const auto& each) { return each.second.find_protocol(protocol) != nullptr; });
}

bool ClassicGroup::accepts_protocols(const JoinGroup& request) const {
  if (request.protocol_type.empty() || (state_ != State::empty && request.protocol_type != protocol_type_))
    return false;
  return std::ranges::any_of(request.protocols,
                             [this](const JoinGroup::Protocol& each) { return all_support(each.name); });
}

// Each member votes for the first of its protocols that all support.
std::string ClassicGroup::choose_protocol() const {
  std::map<std::string, int> votes;
  for (const auto& [id, member] : current_.members)
    ++votes[std::ranges::find_if(member.protocols, [this](const auto& each) {
              return all_support(each.name);
            })->name];
  return std::ranges::max_element(votes, {}, &decltype(votes)::value_type::second)->first;
}

Response ClassicGroup::generation_for(const std::string& id) const {
  Response response{Error::none, id, current_.id, protocol_type_, current_.protocol, current_.leader};
  if (id != current_.leader) return response;
  for (const auto& [other, member] : current_.members)
    response.members.push_back({other, member.instance, member.find_protocol(current_.protocol)->metadata});
  return response;
}

Promise<Response> ClassicGroup::join_again(const Caller& caller, const JoinGroup& request) {
  const std::string& id = request.member;
  if (const Error error = check_member(id, request.instance); error != Error::none)
    return Response{error, id};
  // A member with nothing new to say has probably missed its answer. But a leader joins to have a rebalance.
  const bool wants_rebalance = current_.members.at(id).protocols != request.protocols ||
                               (state_ == State::stable && id == current_.leader);
  if (state_ != State::preparing && !wants_rebalance) return generation_for(id);
  return await_generation(caller, request, id);
}

Promise<Response> ClassicGroup::replace_static_member(const Caller& caller, const JoinGroup& request,
                                                      const std::string& new_id) {
  const std::string old_id = static_member(request.instance);
  auto node = current_.members.extract(old_id);
  node.mapped().answer(Response{Error::fenced_instance_id, old_id});
  node.mapped().answer(SyncGroup::Response{Error::fenced_instance_id});
  node.mapped().owes_sync = false;
  node.key() = new_id;
  current_.members.insert(std::move(node));
  const bool is_leader = current_.leader == old_id;
  if (is_leader) current_.leader = new_id;

  update_member(caller, request, new_id).restart_session();
  if (state_ != State::stable || choose_protocol() != current_.protocol)
    return await_generation(caller, request, new_id);
  store_generation();
  // The assignment stands. An older leader cannot be told to skip making one, so it is not told that it
  // leads.
  Response response = generation_for(new_id);
  response.skip_assignment = is_leader;
  if (is_leader && caller.version < first_version_that_skips_assignment) {
    response.leader = old_id;
    response.members.clear();
  }
  return response;
}

ClassicGroup::Member& ClassicGroup::update_member(const Caller& caller, const JoinGroup& request,
                                                  const std::string& id) {
  const auto [entry, is_new] =
      current_.members.try_emplace(id, Member{request.instance, caller.client.client_id});
  if (is_new && initial_delay_) initial_delay_->has_new_member = true;
  if (current_.members.size() == 1) current_.leader = id;
  protocol_type_ = request.protocol_type;
  Member& member = entry->second;
  member.session_timeout = request.session_timeout;
  member.rebalance_timeout =
      request.rebalance_timeout < Duration::zero() ? request.session_timeout : request.rebalance_timeout;
  member.protocols = request.protocols;
  return member;
}

Promise<Response> ClassicGroup::await_generation(const Caller& caller, const JoinGroup& request,
                                                 const std::string& id) {
  Member& member = update_member(caller, request, id);
  member.answer(Response{Error::rebalance_in_progress, id});  // An earlier JoinGroup, on another connection.
  Promise<Response> promise = member.join.emplace();
  on_members_changed();
  return promise;
}

void ClassicGroup::on_members_changed() {
  const Instant now = Brokers::now();
  if (state_ != State::preparing) {
    for (auto& [id, member] : current_.members)
      member.answer(SyncGroup::Response{Error::rebalance_in_progress});
    phase_deadline_ = now + rebalance_timeout();
    if (state_ == State::empty)
      initial_delay_ = {std::exchange(phase_deadline_, now + initial_rebalance_delay)};
    state_ = State::preparing;
  }
  const bool all_have_joined =
      std::ranges::all_of(current_.members, [](const auto& each) { return each.second.join.has_value(); });
  if (all_have_joined && issued_ids_.empty() && !initial_delay_) form_generation();
}

void ClassicGroup::on_join_deadline() {
  const Instant now = Brokers::now();
  if (initial_delay_ && std::exchange(initial_delay_->has_new_member, false) &&
      now < initial_delay_->ends_by) {
    phase_deadline_ = std::min(now + initial_rebalance_delay, initial_delay_->ends_by);
    return;
  }
  initial_delay_.reset();
  // A static member stays until its session ends.
  std::erase_if(current_.members,
                [](const auto& each) { return !each.second.join && !each.second.instance; });
  form_generation();
}

void ClassicGroup::form_generation() {
  Members& members = current_.members;
  phase_deadline_ = members.empty() ? never
                                    : Brokers::now() + std::max<Duration>(rebalance_timeout(),
                                                                          std::chrono::milliseconds{1});
  if (members.empty()) {
    current_ = {current_.id + 1};
    state_ = State::empty;
    emptied_at_ = Brokers::now();
    store_generation();
    return;
  }
  if (const auto leader = members.find(current_.leader); leader == members.end() || !leader->second.join) {
    const auto joined =
        std::ranges::find_if(members, [](const auto& each) { return each.second.join.has_value(); });
    if (joined == members.end()) return;
    current_.leader = joined->first;
  }
  ++current_.id;
  current_.protocol = choose_protocol();
  state_ = State::completing;
  for (auto& [id, member] : members) {
    member.assignment = {};
    member.owes_sync = true;
    member.answer(generation_for(id));
  }
}

}  // namespace tarry::sim
