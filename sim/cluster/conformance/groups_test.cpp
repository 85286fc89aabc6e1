#include <cstdlib>

#include "sim/cluster/conformance/raw_client.hpp"

namespace tarry::sim {
namespace {

using namespace std::chrono_literals;
using protocol::Error;
using Numbers = std::vector<std::int64_t>;

RawClient sole_member(TestCluster& site) {
  RawClient client = RawClient::at_coordinator(site);
  client.join_alone();
  return client;
}

/// A second member joins, and then the first joins again.
RawClient joined_by_another(TestCluster& site, RawClient& first) {
  RawClient second = RawClient::at_coordinator(site);
  second.begin_join();
  first.begin_join();
  first.end_join();
  second.end_join();
  return second;
}

TEST(Conformance, AFollowerThatSyncsAfterTheLeaderGetsItsAssignment) {
  const auto assignment = [](TestCluster& site) {
    RawClient leader = sole_member(site);
    RawClient follower = joined_by_another(site, leader);
    EXPECT_EQ(follower.leader, leader.member);
    leader.sync({{leader.member, "first"}, {follower.member, "second"}});
    return follower.sync({});
  };
  expect_like_kafka(BrokerFeature::late_sync, assignment, "second");
}

TEST(Conformance, ACommitIsStoredWhileTheGroupIsJoiningButNotFromAnOldGeneration) {
  const auto stored = [](TestCluster& site) {
    RawClient owner = sole_member(site);
    owner.commit(5);
    RawClient newcomer = RawClient::at_coordinator(site);
    newcomer.begin_join();
    owner.commit(6);
    const std::int64_t while_joining = owner.committed();
    --owner.generation;
    owner.commit(7);
    return Numbers{while_joining, owner.committed()};
  };
  expect_like_kafka(BrokerFeature::commits_while_joining, stored, {6, 6});
}

TEST(Conformance, ARebalanceWaitsForAMemberThatIsStillHandingOver) {
  const auto stored = [](TestCluster& site) {
    RawClient slow = sole_member(site);
    RawClient newcomer = RawClient::at_coordinator(site);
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
  const auto stored = [](TestCluster& site) {
    RawClient client = sole_member(site);
    client.commit(1, std::string(4096, 'x'));
    client.commit(2, std::string(4097, 'x'));
    return client.committed();
  };
  expect_like_kafka(BrokerFeature::metadata_limit, stored, 1);
}

TEST(Conformance, AnExpelledMemberIsToldSo) {
  const auto rejoin = [](TestCluster& site) {
    RawClient zombie = sole_member(site);
    std::this_thread::sleep_for(9s);
    zombie.begin_join();
    return zombie.end_join();
  };
  expect_like_kafka(BrokerFeature::member_ids, rejoin, Error::unknown_member_id);
}

TEST(Conformance, AMemberCanJoinAgainOnANewConnection) {
  const auto join_twice = [](TestCluster& site) {
    RawClient old = RawClient::at_coordinator(site);
    old.begin_join();
    RawClient fresh = RawClient::at_coordinator(site);
    fresh.member = old.member;
    fresh.begin_join();
    return fresh.end_join() == Error::none && (is_live() || old.is_dropped());
  };
  EXPECT_TRUE(observed(join_twice));
  if (is_live()) return;
  // Debian's build fails an assertion; conda-forge's has none, and leaves the old request waiting.
  EXPECT_DEATH(without(BrokerFeature::repeated_join, join_twice) ? std::exit(0) : std::abort(), "");
}

// Kafka's moment is too short to be hit at will.
TEST(MockOnly, ANewCoordinatorRefusesCommitsForAMoment) {
  const auto stored = [](TestCluster& site) {
    RawClient before = sole_member(site);
    before.commit(5);
    const BrokerId old = before.coordinator();
    site.stop(old);
    site.start(old);
    RawClient after = RawClient::at_coordinator(site);
    after.member = before.member;
    after.generation = before.generation;
    after.commit(6);
    const std::int64_t at_once = after.committed();
    std::this_thread::sleep_for(1s);
    after.commit(7);
    return Numbers{at_once, after.committed()};
  };
  expect_like_kafka(BrokerFeature::coordinator_load, stored, {5, 7});
}

TEST(Conformance, OnlyKafkaEndsARebalanceAsSoonAsAllHaveJoined) {
  const auto is_prompt = [](TestCluster& site) {
    RawClient first = sole_member(site);
    const auto start = std::chrono::steady_clock::now();
    joined_by_another(site, first);
    return std::chrono::steady_clock::now() - start < 4900ms;  // The mock takes a session, less a second.
  };
  EXPECT_EQ(observed(is_prompt), is_live());
}

TEST(Conformance, OnlyKafkaLetsAStaticMemberInWithoutAnId) {
  const auto error = [](TestCluster& site) {
    protocol::Encoder out;
    out.string(site.group).write(6000).write(6000).string("").string("static").string("consumer");
    const protocol::Reply reply = RawClient::at_coordinator(site).ask(protocol::Api::join_group,
                                                                      out.count(1).string("range").bytes(""));
    return protocol::group_error(protocol::Api::join_group, reply);
  };
  EXPECT_EQ(observed(error), is_live() ? Error::none : Error::member_id_required);
}

}  // namespace
}  // namespace tarry::sim
