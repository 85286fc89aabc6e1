#include "engine/testing/route_fixture.hpp"

namespace tarry::core {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using CommitTest = RouteFixture;

TEST_F(CommitTest, CommitsUpToTheLowestUnfinishedOffset) {
  send({0, 1, 2});
  acknowledge(1);
  EXPECT_THAT(at(10s), ElementsAre("commit 0 +1..2"));
  finish_commit();
  acknowledge(0);
  EXPECT_THAT(at(10199ms), IsEmpty());
  EXPECT_THAT(at(10200ms), ElementsAre("commit 2"));
}

TEST_F(CommitTest, CommitsAcrossGapsInTheOffsets) {
  send({3, 7, 20});
  acknowledge(3);
  acknowledge(20);
  EXPECT_THAT(at(10s), ElementsAre("commit 7 +8..21"));
  finish_commit();
  acknowledge(7);
  EXPECT_THAT(at(11s), ElementsAre("commit 21"));
}

TEST_F(CommitTest, SkipsWhatAnEarlierOwnerFinishedAndPassesOnWhatItHasNotReached) {
  handle(PartitionsLost{{partition}});
  assign(partition, Checkpoint{{5}, {{{6}, {8}}, {{20}, {22}}}});
  for (const int offset : {5, 6, 7, 8}) fetch(offset);
  EXPECT_THAT(at(10s), ElementsAre("send 5", "send 8"));
  acknowledge(8);
  EXPECT_THAT(at(10s), ElementsAre("commit 5 +6..9 +20..22"));
}

TEST_F(CommitTest, CommitsAnEndThatHoldsNoRecord) {
  handle(PositionAdvanced{partition, {9}});
  EXPECT_THAT(at(0s), ElementsAre("commit 9"));
}

TEST_F(CommitTest, SendsAKeysNextRecordOnlyOnceADropIsCommitted) {
  start({.dispatch = {.on_give_up = GiveUp::drop, .concurrency = 4}, .memory_budget = 1 << 20});
  for (const int offset : {0, 1}) fetch(offset);
  at(0s);
  finish_send(0, SendOutcome::refused);
  EXPECT_THAT(at(0s), ElementsAre("commit 1"));
  finish_commit();
  EXPECT_THAT(at(0s), ElementsAre("send 1"));
}

TEST_F(CommitTest, CommitsAPositionAgainEveryHour) {
  handle(PositionAdvanced{partition, {9}});
  at(0s);
  finish_commit();
  EXPECT_THAT(at(59min), IsEmpty());
  EXPECT_THAT(at(1h), ElementsAre("commit 9"));
}

TEST_F(CommitTest, ATransactionsCommitCountsItsSendsAsFinishedOnlyIfItHappens) {
  start(
      {.dispatch = {.transactional = true}, .memory_budget = 1 << 20, .revocation = {.abandon_after = 18s}});
  fetch(0, 5s, "later");
  for (const int offset : {1, 2}) fetch(offset);
  EXPECT_THAT(at(0s), ElementsAre("send 1", "send 2", "commit 0 +1..3"));
  EXPECT_THAT(at(5s), IsEmpty());
  for (const int offset : {1, 2}) requeue(offset);
  finish_commit(CommitOutcome::failed);
  EXPECT_THAT(at(6s), ElementsAre("send 1", "send 2", "send 0", "commit 3"));
  revoke();
  for (const int offset : {0, 1, 2}) requeue(offset);
  finish_commit(CommitOutcome::failed);
  EXPECT_THAT(at(7s), ElementsAre("unassign"));
}

TEST_F(CommitTest, AnIsolatedSendHasATransactionToItself) {
  start({.dispatch = {.transactional = true}, .memory_budget = 1 << 20});
  fetch(0, 0s, "a");
  fetch(1, 0s, "b");
  at(0s);
  finish_send(0, SendOutcome::batch_failed);
  requeue(1);
  finish_commit(CommitOutcome::failed);
  EXPECT_THAT(at(1s), ElementsAre("send 1", "commit 0 +1..2"));
  acknowledge(1);
  finish_commit();
  EXPECT_THAT(at(1s), ElementsAre("send 0", "commit 2"));
}

TEST_F(CommitTest, DeadLettersShareATransactionThatHasNoOtherSends) {
  start({.dispatch = {.on_give_up = GiveUp::dead_letter, .transactional = true}, .memory_budget = 1 << 20});
  fetch(0, 0s, "a");
  fetch(1, 0s, "b");
  fetch(2, 0s, "c");
  at(0s);
  for (const int offset : {0, 1}) finish_send(offset, SendOutcome::refused);
  requeue(2);
  finish_commit(CommitOutcome::failed);
  EXPECT_THAT(at(1s), ElementsAre("send 0 as a dead letter", "send 1 as a dead letter", "commit 2"));
}

TEST_F(CommitTest, ADropIsCommittedWithoutWaitingForTheInterval) {
  start({.dispatch = {.on_give_up = GiveUp::drop, .concurrency = 4}, .memory_budget = 1 << 20});
  for (const int offset : {0, 1, 2}) fetch(offset);
  for (const int offset : {0, 1, 2}) {
    EXPECT_THAT(at(0s), ElementsAre("send " + std::to_string(offset)));
    finish_send(offset, SendOutcome::refused);
    EXPECT_THAT(at(0s), ElementsAre("commit " + std::to_string(offset + 1)));
    finish_commit();
  }
}

TEST_F(CommitTest, ATransactionThatTimedOutIsRetriedSmaller) {
  start({.dispatch = {.transactional = true}, .memory_budget = 1 << 20});
  for (const int offset : {0, 1, 2}) fetch(offset);
  at(0s);
  for (const int offset : {0, 1, 2}) requeue(offset);
  handle(CommitFinished{.outcome = CommitOutcome::failed, .headroom = 0.6});
  EXPECT_THAT(at(1s), ElementsAre("send 0", "commit 1"));
  acknowledge(0);
  finish_commit();
  EXPECT_THAT(at(1s), ElementsAre("send 1", "send 2", "commit 3"));
}

TEST_F(CommitTest, HoldsCommitsWhileTheGroupIsJoining) {
  send({0});
  handle(RebalanceStatus{true});
  acknowledge(0);
  EXPECT_THAT(at(20s), IsEmpty());
  handle(RebalanceStatus{false});
  EXPECT_THAT(at(20s), ElementsAre("commit 1"));
}

}  // namespace
}  // namespace tarry::core
