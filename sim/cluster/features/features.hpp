#pragma once

#include <cstdint>
#include <memory>
#include <set>
#include <span>
#include <string_view>

#include "sim/cluster/broker_observer.hpp"
#include "sim/cluster/cluster_state.hpp"
#include "sim/cluster/interceptor.hpp"
#include "sim/cluster/mock_cluster.hpp"
#include "sim/cluster/obstacle_observer.hpp"

// The broker features: behaviours of Kafka that librdkafka's mock cluster lacks, and without which the checks
// would be misled.
//
// Each feature is implemented in the file of its name in this folder. That file opens with what Kafka does,
// what the bare mock does, and what the feature adds. The conformance suite tests the features against Apache
// Kafka. Every feature but `failover` is an interceptor, and `Cluster::add_interceptors` sets their order.
namespace tarry::sim {

enum class BrokerFeature : std::uint8_t {
  commit_metadata_limit,
  commits_while_joining,
  coordinator_loading,
  failover,
  late_sync_group,
  log_size_guard,
  long_poll,
  member_ids,
  multi_batch_fetch,
  producer_sequences,
  repeated_join,
  slow_members,
  topic_expansion,
  transactions,  ///< Includes stable_reads.cpp.
};

/// Kafka's default `offset.metadata.max.bytes`.
inline constexpr std::size_t max_offset_metadata = 4096;
/// The name of a made-up group whose coordinator also serves as the coordinator of all transactions. It
/// cannot clash with a route's group, because those have no control characters.
inline constexpr std::string_view transaction_coordinator_key = "\x02";

// These functions create the features' interceptors. Their arguments must outlive the interceptors.

/// See commit_metadata_limit.cpp.
std::unique_ptr<Interceptor> limit_commit_metadata();
/// See commits_while_joining.cpp.
std::unique_ptr<Interceptor> accept_commits_while_joining();
/// See coordinator_loading.cpp.
std::unique_ptr<Interceptor> refuse_commits_while_loading(const ClusterState& state);
/// See late_sync_group.cpp.
std::unique_ptr<Interceptor> answer_late_syncs();
/// See log_size_guard.cpp.
std::unique_ptr<Interceptor> guard_log_size();
/// See long_poll.cpp.
std::unique_ptr<Interceptor> hold_empty_fetches(ClusterState& state);
/// See member_ids.cpp.
std::unique_ptr<Interceptor> issue_member_ids();
/// See multi_batch_fetch.cpp.
std::unique_ptr<Interceptor> fetch_multiple_batches(ClusterState& state);
/// See producer_sequences.cpp.
std::unique_ptr<Interceptor> check_producer_sequences(ClusterState& state);
/// See repeated_join.cpp.
std::unique_ptr<Interceptor> replace_repeated_joins();
/// See slow_members.cpp.
std::unique_ptr<Interceptor> await_slow_members();
/// See stable_reads.cpp.
std::unique_ptr<Interceptor> serve_stable_reads(ClusterState& state);
/// See topic_expansion.cpp.
std::unique_ptr<Interceptor> hide_future_partitions(const ClusterState& state);
/// See transactions.cpp.
std::unique_ptr<Interceptor> coordinate_transactions(ClusterState& state, const MockCluster& mock,
                                                     BrokerObserver& observer, ObstacleObserver& obstacles);

/// The `failover` feature. Moves the partitions and groups of the `failed_over` brokers to the brokers that
/// are `up`, round-robin. Does nothing if no broker is up.
void fail_over(MockCluster& mock, ClusterState& state, const std::set<BrokerId>& failed_over,
               std::span<const BrokerId> up);

}  // namespace tarry::sim
