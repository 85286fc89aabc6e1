// Conformance tests for consumer groups and commits. test_cluster.hpp explains how they work.

#include <cstdlib>

#include "sim/cluster/conformance/raw_client.hpp"

namespace tarry::sim {
namespace {

using namespace std::chrono_literals;
using protocol::Error;
using Numbers = std::vector<std::int64_t>;

RawClient sole_member(TestCluster& cluster) {
  RawClient client = RawClient::at_coordinator(cluster);
  client.join_alone();
  return client;
}

/// Adds a member to the group and has `first` join again. Returns the new member. Neither has synced yet.
RawClient add_second_member(TestCluster& cluster, RawClient& first) {
  RawClient second = RawClient::at_coordinator(cluster);
  second.begin_join();
  first.begin_join();
  first.end_join();
  second.end_join();
  return second;
}

TEST(Conformance, AFollowerThatSyncsAfterTheLeaderGetsItsAssignment) {
  const auto assignment = [](TestCluster& cluster) {
    RawClient leader = sole_member(cluster);
    RawClient follower = add_second_member(cluster, leader);
    EXPECT_EQ(follower.leader, leader.member);
    leader.sync({{leader.member, "first"}, {follower.member, "second"}});
    return follower.sync({});
  };
  expect_like_kafka(BrokerFeature::late_sync_group, assignment, "second");
}

TEST(Conformance, ACommitIsStoredWhileTheGroupIsJoiningButNotFromAnOldGeneration) {
  const auto stored = [](TestCluster& cluster) {
    RawClient owner = sole_member(cluster);
    owner.commit(5);
    RawClient newcomer = RawClient::at_coordinator(cluster);
    newcomer.begin_join();
    owner.commit(6);
    const std::int64_t while_joining = owner.committed();
    --owner.generation;
    owner.commit(7);
    return Numbers{while_joining, owner.committed()};
  };
  expect_like_kafka(BrokerFeature::commits_while_joining, stored, {6, 6});
}

TEST(Conformance, ARebalanceWaitsForAMemberThatIsStillRevoking) {
  const auto stored = [](TestCluster& cluster) {
    RawClient slow = sole_member(cluster);
    RawClient newcomer = RawClient::at_coordinator(cluster);
    newcomer.begin_join();
    for (int second = 0; second < 8; ++second) {
      slow.heartbeat();
      std::this_thread::sleep_for(1s);
    }
    slow.commit(7);
    return slow.committed();
  };
  expect_like_kafka(BrokerFeature::slow_members, stored, 7);
}

TEST(Conformance, CommitMetadataIsLimited) {
  const auto stored = [](TestCluster& cluster) {
    RawClient client = sole_member(cluster);
    client.commit(1, std::string(4096, 'x'));
    client.commit(2, std::string(4097, 'x'));
    return client.committed();
  };
  expect_like_kafka(BrokerFeature::commit_metadata_limit, stored, 1);
}

TEST(Conformance, AnExpelledMemberIsToldSo) {
  const auto rejoin = [](TestCluster& cluster) {
    RawClient zombie = sole_member(cluster);
    std::this_thread::sleep_for(9s);
    zombie.begin_join();
    return zombie.end_join();
  };
  expect_like_kafka(BrokerFeature::member_ids, rejoin, Error::unknown_member_id);
}

TEST(Conformance, AMemberCanJoinAgainOnANewConnection) {
  const auto join_twice = [](TestCluster& cluster) {
    RawClient old = RawClient::at_coordinator(cluster);
    old.begin_join();
    RawClient fresh = RawClient::at_coordinator(cluster);
    fresh.member = old.member;
    fresh.begin_join();
    return fresh.end_join() == Error::none && (is_live() || old.is_closed_by_broker());
  };
  EXPECT_TRUE(observe(join_twice));
  if (is_live()) return;
  // Without the feature, Debian's build of the mock fails an assertion. conda-forge's build has no
  // assertions, and leaves the old request waiting, so the experiment returns false.
  EXPECT_DEATH(observe_without(BrokerFeature::repeated_join, join_twice) ? std::exit(0) : std::abort(), "");
}

// This is not run on Kafka, where loading is too brief for a test to hit reliably.
TEST(MockOnly, ANewCoordinatorRefusesCommitsForAMoment) {
  const auto stored = [](TestCluster& cluster) {
    RawClient before = sole_member(cluster);
    before.commit(5);
    const BrokerId old = before.coordinator();
    cluster.stop(old);
    cluster.start(old);
    RawClient after = RawClient::at_coordinator(cluster);
    after.member = before.member;
    after.generation = before.generation;
    after.commit(6);
    const std::int64_t at_once = after.committed();
    std::this_thread::sleep_for(1s);
    after.commit(7);
    return Numbers{at_once, after.committed()};
  };
  expect_like_kafka(BrokerFeature::coordinator_loading, stored, {5, 7});
}

TEST(Conformance, OnlyKafkaEndsARebalanceAsSoonAsAllHaveJoined) {
  const auto is_prompt = [](TestCluster& cluster) {
    RawClient first = sole_member(cluster);
    const auto start = std::chrono::steady_clock::now();
    add_second_member(cluster, first);
    // The mock takes the session timeout less a second, which is 5 s here.
    return std::chrono::steady_clock::now() - start < 4900ms;
  };
  EXPECT_EQ(observe(is_prompt), is_live());
}

TEST(Conformance, OnlyKafkaLetsAStaticMemberInWithoutAnId) {
  const auto error = [](TestCluster& cluster) {
    protocol::Encoder out;
    out.string(cluster.group).write(6000).write(6000).string("").string("static").string("consumer");
    const protocol::Reply reply = RawClient::at_coordinator(cluster).ask(
        protocol::Api::join_group, out.count(1).string("range").bytes(""));
    return protocol::group_error(protocol::Api::join_group, reply);
  };
  EXPECT_EQ(observe(error), is_live() ? Error::none : Error::member_id_required);
}

}  // namespace
}  // namespace tarry::sim
