// Conformance tests for groups under KIP-848. test_cluster.hpp explains how they work.

#include "sim/cluster/conformance/conformance.hpp"

namespace tarry::sim {
namespace {

CONFORMANCE_TEST(APartitionMovesOnlyAfterItsOwnerHasGivenItUp) {
  client.create_topic(4);
  ConsumerMember first{client, "first"};
  ConsumerMember second{client, "second"};
  reconcile({&first}, 4);
  const std::int32_t epoch = first.generation;
  await("a revocation", [&] {
    return second.heartbeat() == Error::none && first.heartbeat() == Error::none && first.owned.size() == 2;
  });
  EXPECT_EQ(first.generation, epoch);
  second.heartbeat();
  EXPECT_THAT(second.owned, IsEmpty());
  first.heartbeat();
  second.heartbeat();
  EXPECT_GT(first.generation, epoch);
  EXPECT_EQ(second.owned.size(), 2);
}

CONFORMANCE_TEST(NewPartitionsAreAssignedAndNoOldOneMoves) {
  client.create_topic(2);
  ConsumerMember first{client, "first"};
  ConsumerMember second{client, "second"};
  reconcile({&first, &second}, 2);
  const std::set<std::int32_t> before = first.owned;
  client.grow_topic(4);
  reconcile({&first, &second}, 4);
  EXPECT_EQ(first.owned.size(), 2);
  EXPECT_TRUE(std::ranges::includes(first.owned, before));
}

CONFORMANCE_TEST(AnOlderEpochMayCommitOnlyWhatItsMemberHasOwnedEverSince) {
  client.create_topic();
  ConsumerMember member{client, "first"};
  reconcile({&member}, 1);
  const Committer old = member.committer();
  client.grow_topic(2);
  reconcile({&member}, 2);
  EXPECT_EQ(client.commit(old, 1, "", 0), Error::none);
  EXPECT_EQ(client.commit(old, 1, "", 1), Error::stale_member_epoch);
  EXPECT_EQ(client.commit({1, "stranger"}, 1), Error::unknown_member_id);
  ++member.generation;
  EXPECT_EQ(member.heartbeat(), Error::fenced_member_epoch);
}

CONFORMANCE_TEST(AStaticConsumerIsReplacedOnlyAfterItHasLeft) {
  client.create_topic(2);
  ConsumerMember other{client, "other"};
  ConsumerMember old{client, "old", "static"};
  reconcile({&other, &old}, 2);
  ConsumerMember returned{client, "returned", "static"};
  EXPECT_EQ(returned.heartbeat(), Error::unreleased_instance_id);
  EXPECT_EQ(old.leave(ConsumerGroupHeartbeat::leaving_for_a_while), Error::none);
  EXPECT_EQ(returned.heartbeat(), Error::none);
  EXPECT_EQ(returned.owned, old.owned);
  EXPECT_EQ(old.heartbeat(), Error::fenced_instance_id);
}

CONFORMANCE_TEST(AConsumerCanSubscribeByAPattern) {
  client.create_topic(2);
  ConsumerGroupHeartbeat request{client.name, "first", 0,
                                 {},          60s,     std::vector<std::string>{},
                                 "(",         {},      ConsumerGroupHeartbeat::Partitions{}};
  EXPECT_EQ(client.ask(client.group_coordinator(), request).error, Error::invalid_regular_expression);
  request.topic_regex = client.name + "\\d?";
  await("an assignment", [&] {
    const auto response = client.ask(client.group_coordinator(), request);
    request.epoch = response.epoch;
    return response.assignment && response.assignment->topics.size() == 1;
  });
}

}  // namespace
}  // namespace tarry::sim
