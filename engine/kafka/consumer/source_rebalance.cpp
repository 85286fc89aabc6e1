// How the Source carries out the decisions of its RebalancePolicy with librdkafka's calls.

#include <algorithm>
#include <array>
#include <utility>

#include "engine/base/probe.hpp"
#include "engine/base/target.hpp"
#include "engine/core/group/store_partitions.hpp"
#include "engine/kafka/consumer/source.hpp"
#include "engine/kafka/queries.hpp"
#include "engine/os/log.hpp"

namespace tarry::kafka {

using core::RebalanceProtocol;

std::optional<core::Event> Source::on_rebalance(rd_kafka_event_t& event, SteadyTime now) {
  rebalance_detector_.on_rebalance_event();
  wake_();  // Commits are allowed again, even if this leads to no event.
  std::vector<PartitionId> partitions;
  for (const auto& element : elements(*rd_kafka_event_topic_partition_list(&event))) {
    partitions.push_back(PartitionId{element.partition});
  }
  if (rd_kafka_event_error(&event) != RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS) {
    rebalance_.remove_from_pending(partitions);
    return revoke(partitions, now);
  }
  ever_assigned_ = true;
  const std::vector<PartitionId> replaced = rebalance_.on_assign(std::move(partitions), protocol());
  if (!replaced.empty()) return revoke(replaced, now);
  return try_accept_assignment(now);
}

core::Event Source::revoke(std::span<const PartitionId> partitions, SteadyTime now) {
  std::vector<PartitionId> revoking = rebalance_.begin_revocation(partitions);
  if (rd_kafka_assignment_lost(client_.get()) == 0) return core::PartitionsRevoked{std::move(revoking)};
  unassign_revoked(now);
  return core::PartitionsLost{std::move(revoking)};
}

void Source::unassign_revoked(SteadyTime now) {
  const std::optional<std::vector<PartitionId>> partitions = rebalance_.end_revocation();
  if (!partitions) return;
  std::vector<PartitionId> paused;
  for (const PartitionId id : *partitions) {
    if (positions_.at(id).paused) paused.push_back(id);
    positions_.erase(id);
  }
  // A pause would outlast the assignment, and stall the partition if it came back.
  if (!paused.empty()) rd_kafka_resume_partitions(client_.get(), list_of(paused).get());

  rebalance_detector_.expect_join(now);
  if (protocol() == RebalanceProtocol::cooperative) {
    require(Error{rd_kafka_incremental_unassign(client_.get(), list_of(*partitions).get())},
            "release partitions");
  } else {
    require(rd_kafka_assign(client_.get(), nullptr), "release partitions");
  }
}

std::optional<core::Event> Source::try_accept_assignment(SteadyTime now) {
  const std::optional<std::vector<PartitionId>> partitions = rebalance_.partitions_to_read(now);
  if (!partitions) return std::nullopt;
  const PartitionList list = list_of(*partitions);
  std::optional<core::PartitionsAssigned> assigned =
      partitions->empty() ? core::PartitionsAssigned{} : read_assignment(*list);
  if (!assigned) {
    rebalance_.on_read_failed(now);
    return std::nullopt;
  }
  if (!rebalance_.on_read(assigned->checkpoints, now)) return std::nullopt;
  const RebalanceProtocol protocol_in_use = protocol();  // It can block, so the joins are counted after it.
  if (!rebalance_.accept(protocol_in_use, rebalance_detector_.has_rejoined())) return std::nullopt;

  for (auto& element : elements(*list)) {
    positions_[PartitionId{element.partition}] = {.next = {std::max<std::int64_t>(element.offset, 0)},
                                                  .is_exact = element.offset > 0};
    if (element.offset < 0) element.offset = RD_KAFKA_OFFSET_BEGINNING;
  }
  if (protocol() == RebalanceProtocol::cooperative) {
    require(Error{rd_kafka_incremental_assign(client_.get(), list.get())}, "take partitions");
  } else {
    require(rd_kafka_assign(client_.get(), list.get()), "take partitions");
  }
  return std::move(*assigned);
}

// Also sets each element of the list to its committed offset.
std::optional<core::PartitionsAssigned> Source::read_assignment(rd_kafka_topic_partition_list_t& list) {
  try {
    core::PartitionsAssigned assigned;
    // The consumer asks, because the producer's connections may be stuck behind sends that get no answer.
    if (pins_target_partitions(route_)) assigned.target_partitions = count_partitions(*client_, route_.to);
    for (std::size_t index = 0; auto& checkpoint : read_commits(*client_, list)) {
      assigned.checkpoints[PartitionId{elements(list)[index++].partition}] = std::move(checkpoint);
    }
    if (route_.schedule != Schedule::none) complete_schedule_checkpoints(assigned.checkpoints);
    return assigned;
  } catch (const QueryError& error) {
    count_probe(Probe::offsets_unreadable);
    log::warn("{}: {}", route_.name, error.what());
    return std::nullopt;
  }
}

void Source::complete_schedule_checkpoints(Checkpoints& checkpoints) {
  const std::int32_t store_partitions = count_partitions(*client_, route_.store);
  const auto read_first_partition = [this] {
    return read_commits(*client_, *list_of(std::array{PartitionId{0}})).front().value_or(Checkpoint{});
  };
  if (const auto missing =
          core::assign_store_partitions(checkpoints, store_partitions, read_first_partition)) {
    throw QueryError{fmt::format(
        "cannot take partition {}: its schedules are in partition {} of {}, which has only {}",
        static_cast<int>(missing->partition), missing->store_partition, route_.store, store_partitions)};
  }
}

std::optional<GroupMembership> Source::membership(SteadyTime now) const {
  GroupMembership result;
  result.metadata.reset(rd_kafka_consumer_group_metadata(client_.get()));
  if (char* id = rd_kafka_memberid(client_.get())) {
    result.member_id = id;
    rd_kafka_mem_free(client_.get(), id);
  }
  // The rebalance is checked last, so that the generation is one whose assignment the route has acted on.
  if (!result.metadata || result.member_id.empty() || is_rebalancing(now) ||
      rd_kafka_assignment_lost(client_.get()) != 0) {
    return std::nullopt;
  }
  return result;
}

void Source::leave() {
  require(Error{rd_kafka_consumer_close_queue(client_.get(), event_queue_.get())}, "leave the group");
}

RebalanceProtocol Source::protocol() const {
  const char* name = rd_kafka_rebalance_protocol(client_.get());
  const bool cooperative = name != nullptr && std::string_view{name} == "COOPERATIVE";
  return cooperative ? RebalanceProtocol::cooperative : RebalanceProtocol::eager;
}

}  // namespace tarry::kafka
