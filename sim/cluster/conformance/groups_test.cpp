// Conformance tests for groups under the classic protocol, and for commits. test_cluster.hpp explains how
// they work.

#include "sim/cluster/conformance/conformance.hpp"

namespace tarry::sim {
namespace {

void begin_rebalance(ClassicMember& newcomer) {
  newcomer.begin_join();
  await("a rebalance", [&] { return newcomer.client->describe_group().state == "PreparingRebalance"; });
}

/// Makes a stable group of the two, with `leader` as its leader.
void form_group(ClassicMember& leader, ClassicMember& follower) {
  leader.join_alone();
  begin_rebalance(follower);
  leader.begin_join();
  EXPECT_EQ(leader.end_join().members.size(), 2);
  EXPECT_EQ(follower.end_join().leader, leader.member);
  leader.sync({leader.member, follower.member});
  EXPECT_EQ(follower.sync().assignment.bytes, follower.member);
}

CONFORMANCE_TEST(ARebalanceEndsAsSoonAsAllHaveJoined) {
  ClassicMember first{client};
  ClassicMember second{client};
  EXPECT_LT(time_of([&] { form_group(first, second); }), 20s);
  EXPECT_EQ(second.leave(), Error::none);
  EXPECT_EQ(first.heartbeat(), Error::rebalance_in_progress);
  EXPECT_LT(time_of([&] { first.join_alone(); }), 2s);
  EXPECT_EQ(first.generation, 3);
}

CONFORMANCE_TEST(ARebalanceWaitsForAMemberThatSendsHeartbeatsButOnlyUntilItsTimeout) {
  client.create_topic();
  ClassicMember slow{client};
  ClassicMember newcomer{client};
  slow.session_timeout = 6s;
  slow.rebalance_timeout = newcomer.rebalance_timeout = 10s;
  slow.join_alone();
  begin_rebalance(newcomer);
  for (int second = 0; second < 7; ++second, sleep_for(1s))
    EXPECT_EQ(slow.heartbeat(), Error::rebalance_in_progress);
  EXPECT_EQ(client.commit(slow, 7), Error::none);
  EXPECT_EQ(newcomer.end_join().members.size(), 1);
  EXPECT_EQ(slow.heartbeat(), Error::unknown_member_id);
}

CONFORMANCE_TEST(ACommitIsStoredWhileMembersJoinButNotWhileTheySyncOrFromAnOldGeneration) {
  client.create_topic();
  ClassicMember owner{client};
  ClassicMember newcomer{client};
  owner.join_alone();
  const Committer old = owner.committer();
  begin_rebalance(newcomer);
  EXPECT_EQ(client.commit(owner, 6), Error::none);
  owner.begin_join();
  owner.end_join();
  EXPECT_EQ(client.commit(owner, 7), Error::rebalance_in_progress);
  EXPECT_EQ(client.commit(old, 8), Error::illegal_generation);
  EXPECT_EQ(client.committed().offset, 6);
}

CONFORMANCE_TEST(AMemberWhoseSessionHasEndedIsToldSo) {
  ClassicMember zombie{client};
  zombie.session_timeout = 6s;
  zombie.join_alone();
  await("the session to end", [&] { return client.describe_group().state == "Empty"; });
  zombie.begin_join();
  EXPECT_EQ(zombie.end_join().error, Error::unknown_member_id);
}

CONFORMANCE_TEST(ASessionMustBeLongEnough) {
  const JoinGroup request{client.name, 5999ms, 60s, "", {}, "conformance", {{"range"}}};
  EXPECT_EQ(client.ask(client.group_coordinator(), request).error, Error::invalid_session_timeout);
}

CONFORMANCE_TEST(AStaticMemberThatReturnsKeepsItsAssignmentAndFencesItsTwin) {
  client.create_topic();
  ClassicMember leader{client};
  ClassicMember old{client, "static"};
  form_group(leader, old);
  ClassicMember returned{client, "static"};
  returned.begin_join();
  EXPECT_EQ(returned.end_join().generation, old.generation);
  EXPECT_EQ(returned.sync().assignment.bytes, old.member);
  EXPECT_EQ(leader.heartbeat(), Error::none);
  EXPECT_EQ(old.heartbeat(), Error::fenced_instance_id);
  EXPECT_EQ(client.commit(old, 1), Error::fenced_instance_id);
}

CONFORMANCE_TEST(AStaticLeaderThatReturnsIsToldToSkipTheAssignment) {
  ClassicMember{client, "static"}.join_alone();
  ClassicMember returned{client, "static"};
  returned.begin_join();
  const JoinGroup::Response response = returned.end_join();
  EXPECT_EQ(response.leader, returned.member);
  EXPECT_TRUE(response.skip_assignment);
}

CONFORMANCE_TEST(OffsetsCanBeAlteredOnlyWhileTheGroupIsEmpty) {
  client.create_topic();
  EXPECT_EQ(client.commit({}, 1, std::string(4096, 'x')), Error::none);
  EXPECT_EQ(client.commit({}, 2, std::string(4097, 'x')), Error::offset_metadata_too_large);
  EXPECT_EQ(client.commit({}, 3, "", 1), Error::unknown_topic_or_partition);
  ClassicMember{client}.join_alone();
  EXPECT_EQ(client.commit({}, 4), Error::unknown_member_id);
  const auto all = client.ask(client.group_coordinator(), OffsetFetch{{{client.name}}}).groups.at(0).topics;
  EXPECT_EQ(all.at(0).partitions.at(0).offset, 1);
}

// The GroupExpiry tests need real brokers that look for empty groups often, so `live/run.sh --slow` runs
// them. Only an old version of the request can shorten the week for which Kafka keeps an offset.
CONFORMANCE_TEST(GroupExpiryDeletesOffsetsOnceTheGroupIsEmpty) {
  client.create_topic();
  client.commit({}, 1);  // Keeps the group while the member joins.
  ClassicMember member{client};
  member.join_alone();
  client.ask(client.group_coordinator(),
             OffsetCommit{client.name, member.committer(), {{client.name, {{0, 5}}}}, /*retention_ms=*/1}, 4);
  sleep_for(6s);
  EXPECT_EQ(client.committed().offset, 5);
  member.leave();
  await("the offset to expire", [&] { return client.committed().offset == -1; });
}

TEST(SimulatedOnly, OffsetsExpireAWeekAfterTheLastMemberHasLeft) {
  on_simulated_cluster([](TestCluster& cluster) {
    TestClient client{cluster};
    client.create_topic();
    ClassicMember member{client};
    member.session_timeout = 30min;
    member.join_alone();
    client.commit(member, 5);
    sleep_for(std::chrono::days{7} + 29min);
    EXPECT_EQ(client.committed().offset, 5);
    sleep_for(2min);
    EXPECT_EQ(client.committed().offset, -1);
  });
}

CONFORMANCE_TEST(AGroupDoesNotExistBeforeItsFirstMember) {
  client.create_topic();
  EXPECT_EQ(client.commit({1, "stranger"}, 1), Error::group_id_not_found);
}

CONFORMANCE_TEST(GroupExpiryDeletesAnEmptyGroupWithoutOffsets) {
  ClassicMember member{client, "static"};  // It joins with one request, so the group is not empty meanwhile.
  member.join_alone();
  EXPECT_EQ(member.leave(), Error::none);
  if (!is_live()) sleep_for(10min);
  await("the group to go", [&] { return client.describe_group().error == Error::group_id_not_found; });
}

CONFORMANCE_TEST(GroupsAreListedDescribedAndDeleted) {
  const auto remove = [&] {
    return client.ask(client.group_coordinator(), DeleteGroups{{client.name}}).groups.at(0).error;
  };
  EXPECT_EQ(remove(), Error::group_id_not_found);
  ClassicMember member{client};
  member.join_alone();
  EXPECT_EQ(client.describe_group().members.at(0).assignment.bytes, member.member);
  const auto stable = client.ask(client.group_coordinator(), ListGroups{{"stable"}}).groups;
  EXPECT_EQ(std::ranges::count(stable, client.name, &ListGroups::Group::name), 1);
  EXPECT_EQ(remove(), Error::non_empty_group);
  member.leave();
  EXPECT_EQ(remove(), Error::none);
  EXPECT_EQ(client.describe_group().error, Error::group_id_not_found);
}

}  // namespace
}  // namespace tarry::sim
