// How the Source carries out the decisions of its RebalancePolicy with librdkafka's calls.

#include <utility>

#include "engine/base/probe.hpp"
#include "engine/base/target.hpp"
#include "engine/kafka/consumer/source.hpp"
#include "engine/kafka/properties.hpp"
#include "engine/kafka/queries.hpp"
#include "engine/os/log.hpp"

namespace tarry::kafka {

using core::RebalanceProtocol;

std::optional<core::Event> Source::on_rebalance(rd_kafka_event_t& event, SteadyTime now) {
  const bool revokes = rd_kafka_event_error(&event) != RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS;
  has_open_event_ = true;
  const std::string id = is_classic_static_member_ || !revokes ? member_id() : "";
  const bool was_expelled = was_expelled_unnoticed(id);
  if (was_expelled && is_classic_static_member_)
    throw FencedByItself{"its session ran out while it was joining"};
  using enum RebalanceDetector::RebalanceEvent;
  const auto kind_of_revoke = [this] {
    const bool keeps_others =
        protocol_ == RebalanceProtocol::cooperative && rd_kafka_assignment_lost(client_.get()) == 0;
    return keeps_others ? cooperative_revoke : revoke_all;
  };
  rebalance_detector_.on_rebalance_event(revokes ? kind_of_revoke() : assign);
  wake_();  // Commits are allowed again, even if this leads to no event.
  std::vector<PartitionId> partitions;
  for (const auto& element : elements(*rd_kafka_event_topic_partition_list(&event))) {
    partitions.push_back(PartitionId{element.partition});
  }
  if (revokes) {
    rebalance_.remove_from_pending(partitions);
    note_reassigned();
    return revoke(partitions, now);
  }
  ever_assigned_ = true;
  if (topic_tag_) look_at_topics();
  joins_when_lost_.reset();
  if (std::exchange(assigned_member_id_, id) != id && is_classic_static_member_) {
    unassigned_partition_search_.submit({});
    commits_under_old_id_ = unanswered_commit_requests_ > 0;
  }
  const std::vector<PartitionId> replaced = rebalance_.on_assign(std::move(partitions), protocol_);
  if (was_expelled) return lose_owned_partitions(now);
  if (!replaced.empty()) return revoke(replaced, now);
  note_reassigned();
  return try_accept_assignment(now);
}

// An earlier revocation is open at a rebalance event only if librdkafka has joined without waiting for it.
void Source::note_reassigned() {
  if (protocol_ == RebalanceProtocol::cooperative && rebalance_.is_revoking())
    reassigned_ = {rebalance_.revoking_and_not_pending()};
}

std::optional<core::Event> Source::revoke_if_rejoined(SteadyTime now) {
  if (!rebalance_detector_.has_rejoined()) return std::nullopt;
  // A revoke event is on its way.
  if (phase_ != Phase::open || rd_kafka_assignment_lost(client_.get()) != 0) return std::nullopt;
  const std::vector<PartitionId> given_up = rebalance_.given_up_by_join(protocol_);
  if (given_up.empty()) return std::nullopt;
  return revoke(given_up, now);
}

core::Event Source::revoke(std::span<const PartitionId> partitions, SteadyTime now) {
  std::vector<PartitionId> revoking = rebalance_.begin_revocation(partitions);
  if (rd_kafka_assignment_lost(client_.get()) == 0)
    return core::PartitionsRevoked{std::move(revoking), rebalance_detector_.has_rejoined()};
  unassign_revoked(now);
  joins_when_lost_ = join_count();
  return core::PartitionsLost{std::move(revoking)};
}

core::Event Source::lose_owned_partitions(SteadyTime now) {
  std::vector<PartitionId> owned;
  for (const auto& [id, partition] : partitions_) owned.push_back(id);
  rebalance_.begin_revocation(owned);
  unassign_revoked(now);
  return core::PartitionsLost{std::move(owned)};
}

void Source::unassign_revoked(SteadyTime now) {
  const std::optional<std::vector<PartitionId>> partitions = rebalance_.end_revocation();
  if (!partitions) return;
  std::vector<PartitionId> paused;
  for (const PartitionId id : *partitions) {
    if (partitions_.at(id).paused) paused.push_back(id);
    partitions_.erase(id);
  }
  // A pause would outlast the assignment, and stall the partition if it came back.
  if (!paused.empty()) rd_kafka_resume_partitions(client_.get(), list_of(paused).get());

  rebalance_detector_.expect_join(now);
  answer_rebalance(*list_of(*partitions), /*assigns=*/false);
}

void Source::answer_rebalance(const rd_kafka_topic_partition_list_t& partitions, bool assigns) {
  if (phase_ == Phase::ending) return;
  has_open_event_ = false;
  // An eager consumer that closes no longer waits for the answer to an assignment. It may still revoke that
  // assignment, and then it does wait.
  if (phase_ == Phase::closing && assigns && protocol_ == RebalanceProtocol::eager) return;
  const char* action = assigns ? "take partitions" : "release partitions";
  if (protocol_ == RebalanceProtocol::cooperative) {
    const auto change = assigns ? rd_kafka_incremental_assign : rd_kafka_incremental_unassign;
    require(Error{change(client_.get(), &partitions)}, action);
  } else {
    require(rd_kafka_assign(client_.get(), assigns ? &partitions : nullptr), action);
  }
  // A consumer that is closing takes any answer to release all its partitions.
  if (phase_ == Phase::closing) phase_ = Phase::ending;
}

std::optional<core::Event> Source::try_accept_assignment(SteadyTime now) {
  // Such a consumer puts off unsubscribing until an assignment is answered, and this one is its last.
  if (rebalance_detector_.ignores_rebalances() && phase_ == Phase::open) return std::nullopt;
  for (AssignmentReader::Reply& reply : assignment_reader_.take_replies()) {
    if (!rebalance_.end_read()) continue;
    if (auto* assignment = std::get_if<AssignmentReader::Assignment>(&reply)) {
      on_source_identified(assignment->source);
      return source_was_made_anew_ ? std::nullopt : accept(std::move(assignment->assigned), now);
    }
    count_probe(Probe::offsets_unreadable);
    log::warn("{}: {}", route_.name, std::get<QueryError>(reply).what());
    rebalance_.on_read_failed(now);
  }
  std::optional<std::vector<PartitionId>> partitions = rebalance_.partitions_to_read(now);
  if (!partitions) return std::nullopt;
  if (partitions->empty()) return accept({}, now);
  rebalance_.begin_read();
  assignment_reader_.submit(
      {std::move(*partitions), topic_tag_, now + core::time_for_last_commit(protocol_)});
  return std::nullopt;
}

std::optional<core::Event> Source::accept(core::PartitionsAssigned assigned, SteadyTime now) {
  if (!rebalance_.on_read(assigned.checkpoints, now)) return std::nullopt;
  if (rebalance_.pending() && !assign_pending(assigned.checkpoints)) return std::nullopt;
  for (const auto& [id, checkpoint] : assigned.checkpoints) {
    partitions_.at(id).position = FetchPosition{checkpoint};
    resume(id);
  }
  rebalance_.take(assigned.checkpoints);
  if (!rebalance_.unread().empty()) rebalance_.on_read_failed(now);
  return assigned;
}

// librdkafka takes one answer to a rebalance event. So the partitions whose checkpoints are hidden are
// assigned too, and are paused.
bool Source::assign_pending(const Checkpoints& checkpoints) {
  const std::vector<PartitionId> pending = rebalance_.pending().value_or(std::vector<PartitionId>{});
  if (!rebalance_.accept(protocol_, rebalance_detector_.has_rejoined())) return false;
  const PartitionList list = list_of(pending);
  for (auto& element : elements(*list)) {
    const auto read = checkpoints.find(PartitionId{element.partition});
    const FetchPosition position{read != checkpoints.end() ? read->second : std::nullopt};
    element.offset = position.next() > Offset{} ? position.next().value : RD_KAFKA_OFFSET_BEGINNING;
    partitions_.erase(PartitionId{element.partition});
    partitions_.try_emplace(PartitionId{element.partition}, Partition{position});
  }
  answer_rebalance(*list, /*assigns=*/true);
  for (const PartitionId id : pending) {
    if (!checkpoints.contains(id)) pause(id);
  }
  return true;
}

bool Source::is_rebalancing(SteadyTime now) const {
  // A join that is only expected may never come, and a revocation must not wait for it.
  return rebalance_.is_revoking() ? rebalance_detector_.has_rejoined()
                                  : rebalance_detector_.is_rebalancing(now);
}

std::optional<GroupMembership> Source::membership(SteadyTime now) const {
  if (!may_ask_group()) return std::nullopt;
  GroupMembership result;
  result.metadata.reset(rd_kafka_consumer_group_metadata(client_.get()));
  result.member_id = member_id();
  // The rebalance is checked last, so that the generation is one whose assignment the route has acted on.
  if (!result.metadata || result.member_id.empty() || is_rebalancing(now) ||
      rd_kafka_assignment_lost(client_.get()) != 0) {
    return std::nullopt;
  }
  return result;
}

bool Source::may_ask_group() const {
  return phase_ < Phase::closing || (phase_ == Phase::closing && rebalance_.is_revoking());
}

std::string Source::member_id() const {
  if (!may_ask_group()) return {};
  char* id = rd_kafka_memberid(client_.get());
  std::string copy = id != nullptr ? id : "";
  rd_kafka_mem_free(client_.get(), id);
  return copy;
}

const std::optional<std::string>& Source::reason_to_replace() {
  if (rebalance_detector_.ignores_rebalances())
    reason_to_replace_ = "the consumer rejoined during a hand-over";
  if (rebalance_detector_.may_have_missed_assignment())
    reason_to_replace_ = "the answer to a heartbeat was lost, and it may have held a new assignment";
  if (!unassigned_partition_search_.take_replies().empty()) {
    must_cause_rebalance_ = true;
    reason_to_replace_ = "some partitions have no owner, and only a rebalance gives them one";
  }
  return reason_to_replace_;
}

// Destroying a consumer that is cooperative or closing can wait for ever for the answer to its last rebalance
// event. One that has failed or is closing takes any answer to release all its partitions, and has no event
// after that.
void Source::answer_open_rebalance() {
  if (phase_ == Phase::ending || rd_kafka_consumer_closed(client_.get()) != 0) return;
  const bool is_closing = phase_ == Phase::closing;
  if (!is_closing && protocol_ == RebalanceProtocol::eager) return;
  const bool has_failed = rd_kafka_fatal_error(client_.get(), nullptr, 0) != RD_KAFKA_RESP_ERR_NO_ERROR;
  if (!is_closing && !has_failed) {
    if (!has_open_event_) return;
    const Error ignored{rd_kafka_consumer_close_queue(client_.get(), event_queue_.get())};
  }
  phase_ = Phase::ending;
  // A consumer that begins to close revokes its partitions at once, if it has any.
  constexpr int time_to_revoke_ms = 100;
  if (!is_closing || has_open_event_ || await_rebalance_event(time_to_revoke_ms))
    rd_kafka_assign(client_.get(), nullptr);
}

// The same, for an event that has come since the last poll. An eager consumer waits for its answer only if it
// has lost its assignment, and has joined again without releasing it, as it does when the source grows.
void Source::answer_late_rebalance() {
  if (phase_ >= Phase::closing) return;
  if (protocol_ == RebalanceProtocol::cooperative) {
    has_open_event_ = await_rebalance_event(0);
    answer_open_rebalance();
  } else if ((has_open_event_ || rebalance_detector_.has_rejoined()) &&
             rd_kafka_assignment_lost(client_.get()) != 0) {
    rd_kafka_assign(client_.get(), nullptr);
  }
}

bool Source::await_rebalance_event(int timeout_ms) {
  while (const Event event{rd_kafka_queue_poll(event_queue_.get(), timeout_ms)}) {
    if (rd_kafka_event_type(event.get()) == RD_KAFKA_EVENT_REBALANCE) return true;
  }
  return false;
}

// After a rolling restart, librdkafka can be left knowing only brokers that are down, and not start afresh.
void Source::reconnect_while_lost(SteadyTime now) {
  if (joins_when_lost_ != join_count() || now < reconnect_at_) return;
  constexpr std::chrono::milliseconds interval{900};
  reconnect_at_ = now + interval;
  reconnect_to_bootstrap_brokers(*client_);
}

// A coordinator cannot tell a static member's own past from a twin. The member's old id may have a request on
// its way, a JoinGroup request may arrive after its retry, or the session of a crashed process may last.
void Source::throw_if_fenced_by_itself(SteadyTime now) const {
  constexpr int unreleased_instance_id = 111;  // Older versions of librdkafka have no name for it.
  const rd_kafka_resp_err_t error = rd_kafka_fatal_error(client_.get(), nullptr, 0);
  if (static_cast<int>(error) == unreleased_instance_id)
    throw FencedByItself{"the group still has a member with its group.instance.id"};
  if (error != RD_KAFKA_RESP_ERR_FENCED_INSTANCE_ID) return;
  if (rebalance_detector_.has_unanswered_join(now))
    throw FencedByItself{"it was fenced after a join that got no answer"};
  if (commits_under_old_id_) throw FencedByItself{"it was fenced after its session had run out"};
  // A coordinator stores a new member id only with an assignment. Until then, its successor knows the old id.
  if (member_id() != assigned_member_id_)
    throw FencedByItself{"it was fenced before its new member id had an assignment"};
}

// A member that is expelled while it joins gets a new member id. librdkafka lets a static member keep its
// partitions, and tells no member that those it is still revoking are lost. Another member may have owned
// them meanwhile, so what is known of them is stale.
bool Source::was_expelled_unnoticed(const std::string& member_id) const {
  if (partitions_.empty() || rd_kafka_assignment_lost(client_.get()) != 0) return false;
  return !member_id.empty() && member_id != assigned_member_id_;
}

// A static member that closes stays in its group. One that unsubscribes leaves it, and forgets its member id.
// Dynamic members unsubscribe too: librdkafka forgets to leave when it closes a cooperative one that has no
// partitions, and an eager one must not close while it is subscribed (see `Phase`).
void Source::leave() {
  const bool is_classic_dynamic_member =
      !is_classic_static_member_ && uses_classic_protocol(*rd_kafka_conf(client_.get()));
  if (is_classic_dynamic_member || must_cause_rebalance_) {
    require(rd_kafka_unsubscribe(client_.get()), "leave the group");
    phase_ = Phase::unsubscribed;
  } else if (protocol_ == RebalanceProtocol::cooperative) {
    close();
  }
}

// An eager static member has nothing to tell its group, so it is destroyed as it is.
bool Source::has_left() const {
  return phase_ == Phase::open || rd_kafka_consumer_closed(client_.get()) != 0;
}

void Source::close_if_unsubscribed() {
  if (phase_ != Phase::unsubscribed || rebalance_.pending() || rebalance_.is_revoking()) return;
  // Until it has forgotten its id, it has not sent LeaveGroup, and a closing consumer might never do so.
  // But librdkafka puts off unsubscribing while it joins, and then only closing sends that request.
  if (member_id().empty() || (rebalance_detector_.has_rejoined() && !must_cause_rebalance_)) close();
}

void Source::close() {
  phase_ = Phase::closing;
  require(Error{rd_kafka_consumer_close_queue(client_.get(), event_queue_.get())}, "leave the group");
}

}  // namespace tarry::kafka
