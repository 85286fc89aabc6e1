#include <algorithm>
#include <array>

#include "engine/testing/route_fixture.hpp"

namespace tarry::core {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using RevocationTest = RouteFixture;

TEST_F(RevocationTest, WaitsForACallHoweverLongItTakes) {
  start({.dispatch = {.concurrency = 4}, .memory_budget = 1 << 20, .revocation = {.abandon_after = 18s}});
  send({0});
  revoke();
  for (const Duration time : {1h, 2h}) {
    EXPECT_THAT(at(time), ElementsAre("commit 0 draining"));
    finish_commit();
    EXPECT_THAT(at(time), IsEmpty());
  }
  acknowledge(0);
  EXPECT_THAT(at(2h), ElementsAre("commit 1"));
  finish_commit();
  EXPECT_THAT(at(2h), ElementsAre("unassign"));
}

TEST_F(RevocationTest, DrainsThenCommitsThenUnassigns) {
  send({0});
  fetch(1, 1s);
  revoke();
  EXPECT_THAT(at(11s), ElementsAre("commit 0 draining"));
  finish_commit();
  EXPECT_THAT(at(11s), IsEmpty());
  acknowledge(0);
  EXPECT_THAT(at(11s), ElementsAre("commit 1"));
  finish_commit();
  EXPECT_THAT(at(11s), ElementsAre("unassign"));
}

TEST_F(RevocationTest, CancelsSendsThatTakeTooLongAndCommitsThoseThatWereAccepted) {
  send({0, 1});
  revoke();
  EXPECT_THAT(at(11500ms), ElementsAre("commit 0 draining"));
  finish_commit();
  EXPECT_EQ(route->time_to_next_action(now), 500ms);
  EXPECT_THAT(at(12s), ElementsAre("cancel sends"));
  requeue(0);
  acknowledge(1);
  EXPECT_THAT(at(12s), ElementsAre("commit 0 +1..2"));
  finish_commit();
  EXPECT_THAT(at(20s), ElementsAre("unassign"));
}

TEST_F(RevocationTest, APartitionThatIsNotRevokedGoesOnWhileACancelledSendIsUnanswered) {
  constexpr PartitionId staying{1};
  assign(staying, std::nullopt);
  send({0});
  handle(RecordFetched{staying, pack({.offset = {7}, .timestamp = now.wall - 10s, .key = "other"}), {8}});
  revoke();
  EXPECT_THAT(at(12s), ElementsAre("cancel sends", "send 7", testing::StartsWith("commit")));
  finish_send(7, SendOutcome::requeued);
  EXPECT_THAT(at(12s), ElementsAre("send 7"));
}

TEST_F(RevocationTest, APartitionThatIsNotRevokedGoesOnDuringTheRebalanceThatFollows) {
  constexpr PartitionId staying{1};
  assign(staying, std::nullopt);
  send({0});
  revoke();
  EXPECT_THAT(at(12s), ElementsAre("cancel sends", testing::StartsWith("commit")));
  finish_commit();
  requeue(0);
  EXPECT_THAT(at(12s), ElementsAre("commit 0"));
  finish_commit();
  EXPECT_THAT(at(12s), ElementsAre("unassign"));
  handle(RebalanceStatus{true});
  handle(RecordFetched{staying, pack({.offset = {7}, .timestamp = now.wall - 10s, .key = "other"}), {8}});
  EXPECT_THAT(at(12s), ElementsAre("send 7"));
}

TEST_F(RevocationTest, RetriesTheLastCommitUntilItTimesOut) {
  send({0});
  acknowledge(0);
  revoke();
  for (const Duration time : {10s, 11s}) {
    EXPECT_THAT(at(time), ElementsAre("commit 1"));
    finish_commit(CommitOutcome::failed);
  }
  EXPECT_THAT(at(28s), ElementsAre("abandon"));
}

TEST_F(RevocationTest, GivesAGroupThatKeepsRejoiningMoreTimeButNotForEver) {
  send({0});
  handle(RebalanceStatus{true});
  acknowledge(0);
  revoke();
  for (const Duration time : {28s, 46s, 64s}) {
    handle(JoinStarted{});
    EXPECT_THAT(at(time), IsEmpty());
  }
  handle(JoinStarted{});
  EXPECT_THAT(at(82s), ElementsAre("abandon"));
}

TEST_F(RevocationTest, CommitsNoMoreOnceTheNextOwnerHasStoppedWaiting) {
  send({0});
  acknowledge(0);
  revoke();
  EXPECT_THAT(at(10s), ElementsAre("commit 1"));
  handle(JoinStarted{});
  finish_commit(CommitOutcome::failed);
  EXPECT_THAT(at(12s), ElementsAre("commit 1"));
  at(13s);
  finish_commit(CommitOutcome::failed);
  EXPECT_THAT(at(14s), ElementsAre("unassign"));
}

TEST_F(RevocationTest, CommitsNoMoreEitherIfTheJoinWasSeenBeforeTheRevocation) {
  send({0});
  acknowledge(0);
  EXPECT_THAT(at(10s), ElementsAre("commit 1"));
  handle(JoinStarted{});
  handle(PartitionsRevoked{.partitions = {partition}, .has_rejoined = true});
  at(13s);
  finish_commit(CommitOutcome::failed);
  EXPECT_THAT(at(14s), ElementsAre("unassign"));
}

TEST_F(RevocationTest, APartitionThatWaitedBehindASlowCommitIsNotCommittedEither) {
  const PartitionId other{7};
  assign(other, std::nullopt);
  handle(RecordFetched{other, pack({.offset = {5}, .timestamp = WallTime{}})});
  fetch(0);
  EXPECT_THAT(at(10s), testing::SizeIs(2));
  acknowledge(0);
  EXPECT_THAT(at(10s), ElementsAre("commit 1"));
  acknowledge(5);
  handle(PartitionsRevoked{{other}});
  handle(JoinStarted{});
  at(13s);
  finish_commit();
  EXPECT_THAT(at(14s), ElementsAre("unassign"));
}

TEST_F(RevocationTest, ACommitWhoseAnswerCameLateHasNotKeptTheNextOwnerWaiting) {
  send({0, 1});
  acknowledge(0);
  EXPECT_THAT(at(10s), ElementsAre("commit 1"));
  acknowledge(1);
  revoke();
  handle(JoinStarted{});
  at(13s);
  finish_commit();
  EXPECT_THAT(at(14s), ElementsAre("unassign"));
}

TEST_F(RevocationTest, IsAbandonedAtOnceWhenTheMemberIsExpelled) {
  send({0});
  acknowledge(0);
  revoke();
  at(10s);
  finish_commit(CommitOutcome::expelled);
  EXPECT_THAT(at(10s), ElementsAre("abandon"));
}

TEST_F(RevocationTest, AnAcknowledgementFromBeforeThePartitionWasRegainedMovesNoOffset) {
  send({0});
  const SendId stale = send_ids.at(0);
  handle(PartitionsLost{{partition}});
  assign(partition, Checkpoint{{50}});
  fetch(50);
  EXPECT_THAT(at(10s), ElementsAre("cancel sends"));
  route->handle(SendResult{stale, SendOutcome::accepted}, now);
  EXPECT_THAT(at(10s), ElementsAre("send 50"));
  acknowledge(50);
  EXPECT_THAT(at(10s), ElementsAre("commit 51"));
}

TEST_F(RevocationTest, CommitsNothingUnacknowledgedInAnyOrderOfPollRevokeAndCommit) {
  std::array steps{'c', 'p', 'r'};
  do {
    start();
    at(0s);
    send({0});
    acknowledge(0);
    std::vector<std::string> actions;
    for (const char step : steps) {
      if (step == 'p') fetch(1, 1s);
      if (step == 'r') revoke();
      if (step == 'c') actions = at(10s);
    }
    finish_commit();
    EXPECT_THAT(actions, ElementsAre("commit 1"));
    EXPECT_THAT(at(60s), ElementsAre("unassign"));
  } while (std::ranges::next_permutation(steps).found);
}

}  // namespace
}  // namespace tarry::core
