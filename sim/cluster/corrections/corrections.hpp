#pragma once

#include <cstdint>
#include <memory>
#include <set>
#include <span>

#include "sim/cluster/layer.hpp"
#include "sim/cluster/mock.hpp"
#include "sim/cluster/topology.hpp"
#include "sim/cluster/witness.hpp"

// Where librdkafka's mock differs from Kafka in a way that would mislead the checks. Each correction is in
// the file of its name, which says what goes wrong without it.
namespace tarry::sim {

enum class Correction : std::uint8_t {
  commits_while_joining,
  coordinator_load,
  failover,
  joined_batches,
  late_sync,
  log_guard,
  long_poll,
  member_ids,
  metadata_limit,
  producer_sequences,
  repeated_join,
  slow_members,
  topic_growth,
  transactions,
};

/// Kafka's default `offset.metadata.max.bytes`.
inline constexpr std::size_t max_offset_metadata = 4096;
/// Its coordinator is that of every transaction. No route's group has a control character.
inline constexpr std::string_view transaction_group = "\x02";

std::unique_ptr<Layer> coordinate_transactions(Topology& topology, const Mock& mock, Witness& witness);
std::unique_ptr<Layer> serve_stable_reads(Topology& topology);
std::unique_ptr<Layer> accept_commits_while_joining();
std::unique_ptr<Layer> refuse_commits_while_loading(const Topology& topology);
std::unique_ptr<Layer> join_batches(Topology& topology);
std::unique_ptr<Layer> answer_late_syncs();
std::unique_ptr<Layer> guard_log_size();
std::unique_ptr<Layer> hold_empty_fetches(Topology& topology);
std::unique_ptr<Layer> issue_member_ids();
std::unique_ptr<Layer> limit_commit_metadata();
std::unique_ptr<Layer> check_producer_sequences(Topology& topology);
std::unique_ptr<Layer> replace_repeated_joins();
std::unique_ptr<Layer> await_slow_members();
std::unique_ptr<Layer> hide_future_partitions(const Topology& topology);

/// Spreads what the `replaced` brokers lead or coordinate over those that are `up`, if any is.
void fail_over(Mock& mock, Topology& topology, const std::set<BrokerId>& replaced,
               std::span<const BrokerId> up);

}  // namespace tarry::sim
