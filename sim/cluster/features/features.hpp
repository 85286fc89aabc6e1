#pragma once

#include <cstdint>
#include <memory>
#include <set>
#include <span>

#include "sim/cluster/broker_observer.hpp"
#include "sim/cluster/cluster_state.hpp"
#include "sim/cluster/interceptor.hpp"
#include "sim/cluster/mock.hpp"

// Where librdkafka's mock differs from Kafka in a way that would mislead the checks. Each correction is in
// the file of its name, which says what goes wrong without it.
namespace tarry::sim {

enum class BrokerFeature : std::uint8_t {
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

std::unique_ptr<Interceptor> coordinate_transactions(ClusterState& state, const Mock& mock,
                                                     BrokerObserver& observer);
std::unique_ptr<Interceptor> serve_stable_reads(ClusterState& state);
std::unique_ptr<Interceptor> accept_commits_while_joining();
std::unique_ptr<Interceptor> refuse_commits_while_loading(const ClusterState& state);
std::unique_ptr<Interceptor> join_batches(ClusterState& state);
std::unique_ptr<Interceptor> answer_late_syncs();
std::unique_ptr<Interceptor> guard_log_size();
std::unique_ptr<Interceptor> hold_empty_fetches(ClusterState& state);
std::unique_ptr<Interceptor> issue_member_ids();
std::unique_ptr<Interceptor> limit_commit_metadata();
std::unique_ptr<Interceptor> check_producer_sequences(ClusterState& state);
std::unique_ptr<Interceptor> replace_repeated_joins();
std::unique_ptr<Interceptor> await_slow_members();
std::unique_ptr<Interceptor> hide_future_partitions(const ClusterState& state);

/// Spreads what the `replaced` brokers lead or coordinate over those that are `up`, if any is.
void fail_over(Mock& mock, ClusterState& state, const std::set<BrokerId>& replaced,
               std::span<const BrokerId> up);

}  // namespace tarry::sim
