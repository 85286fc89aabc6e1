// Conformance tests in which a broker stops. test_cluster.hpp explains how they work.

#include "sim/cluster/conformance/conformance.hpp"

namespace tarry::sim {
namespace {

CONFORMANCE_TEST(ANewLeaderHasANewEpochAndKnowsWhereTheOldOneEnded) {
  client.create_topic();
  client.produce({});
  const BrokerId old = client.leader();
  client.stop(old);
  client.produce({});
  const std::int32_t epoch = client.describe_topic().partitions.at(0).leader_epoch;
  EXPECT_GT(epoch, 0);
  EXPECT_EQ(client.ask(client.any_broker(), Metadata{std::vector<Metadata::TopicName>{}}).brokers.size(), 2);
  EXPECT_EQ(client.fetch({.current_leader_epoch = 0}).error, Error::fenced_leader_epoch);
  EXPECT_EQ(client.fetch({.current_leader_epoch = epoch + 1}).error, Error::unknown_leader_epoch);
  const Fetch::Result fetched = client.fetch({.current_leader_epoch = epoch});
  EXPECT_EQ(batches_in(fetched).at(0).leader_epoch, 0);
  EXPECT_EQ(batches_in(fetched).at(1).leader_epoch, epoch);
  const OffsetForLeaderEpoch request{{{client.name, {{0, epoch, 0}}}}};
  EXPECT_EQ(client.ask(client.leader(), request).topics.at(0).partitions.at(0).end_offset, 1);
  client.start(old);
}

CONFORMANCE_TEST(APartitionCanBeWithoutALeaderAndItsMarkerWaitsForOne) {
  client.create_topic(3, {{"min.insync.replicas", "1"}}, /*replicas=*/1);
  std::int32_t partition = 0;
  while (client.leader(partition) == client.transaction_coordinator()) ++partition;
  const BrokerId leader = client.leader(partition);
  TransactionalProducer producer{client};
  producer.init();
  producer.add_partition(partition);
  producer.write(partition);

  client.stop(leader, /*failover=*/false);
  const auto described = [&] {
    return client.describe_topic().partitions.at(static_cast<std::size_t>(partition));
  };
  await("the leader to be gone", [&] { return described().leader == no_broker; });
  EXPECT_EQ(described().error, Error::leader_not_available);
  if (is_live()) {
    // Kafka 4.4 never writes this marker, and the transaction hangs. docs/cluster.md lists the difference.
    client.start(leader);
    return;
  }
  const EndTxn commit{client.name, producer.producer, true};
  EXPECT_EQ(client.ask(client.transaction_coordinator(), commit).error, Error::none);
  sleep_for(1s);
  const AddOffsetsToTxn next{client.name, producer.producer, client.name};
  EXPECT_EQ(client.ask(client.transaction_coordinator(), next).error, Error::concurrent_transactions);

  client.start(leader);
  EXPECT_EQ(producer.end(true), Error::none);
  EXPECT_EQ(client.fetch({partition}).last_stable_offset, 2);
}

CONFORMANCE_TEST(ANewCoordinatorKnowsTheGroupAndStartsItsSessionsAgain) {
  client.create_topic();
  ClassicMember member{client};
  member.session_timeout = 12s;
  member.join_alone();
  client.commit(member, 5);
  const auto session_would_end = std::chrono::steady_clock::now() + 12s;
  const BrokerId old = client.group_coordinator();
  sleep_for(5s);
  client.stop(old);
  EXPECT_NE(client.group_coordinator(), old);
  std::this_thread::sleep_until(session_would_end + 1s);
  EXPECT_EQ(member.heartbeat(), Error::none);
  EXPECT_EQ(client.committed().offset, 5);
  client.start(old);
}

// This is not run on Kafka, where loading is too brief for a test to hit reliably.
TEST(SimulatedOnly, ANewCoordinatorRefusesCommitsForAMoment) {
  on_simulated_cluster([](TestCluster& cluster) {
    TestClient client{cluster};
    client.create_topic();
    const BrokerId coordinator = client.group_coordinator();
    client.stop(coordinator, /*failover=*/false);
    EXPECT_EQ(
        client.ask(client.any_broker(), FindCoordinator{.keys = {client.name}}).coordinators.at(0).error,
        Error::coordinator_not_available);
    client.start(coordinator);
    const OffsetCommit commit{client.name, {}, {{client.name, {{0, 1}}}}};
    EXPECT_EQ(client.ask(coordinator, commit).topics.at(0).partitions.at(0).error,
              Error::coordinator_load_in_progress);
    sleep_for(1s);
    EXPECT_EQ(client.ask(coordinator, commit).topics.at(0).partitions.at(0).error, Error::none);
  });
}

}  // namespace
}  // namespace tarry::sim
