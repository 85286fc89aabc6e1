#include "props/checks/checks_fixture.hpp"

namespace tarry::props {
namespace {

TEST_F(Checks, ASlowClockLetsItsOwnInstanceBeLateByExactlyTheJump) {
  fault(25s, 35s, {.opens_window = false, .clock_step = -2s});
  EXPECT_THAT(failed_if_delivered(30s, 32020ms), IsEmpty());
  EXPECT_THAT(failed_if_delivered(30s, 32021ms), ElementsAre("late"));
  EXPECT_THAT(failed_if_delivered(30s, 31s, 2), ElementsAre("late"));
  fault(31s, 31s);  // A rebalance, before the slow instance thought that the record was due.
  EXPECT_THAT(failed_if_delivered(30s, 36s, 2), IsEmpty());
  EXPECT_THAT(failed_if_delivered(28s, 36s, 2), ElementsAre("late"));
}

TEST_F(Checks, ARecordIsLateOnlyPastTheBound) {
  EXPECT_THAT(failed_if_delivered(30s, 30020ms), IsEmpty());
  EXPECT_THAT(failed_if_delivered(30s, 30020ms + 1us), ElementsAre("late"));
  EXPECT_THAT(failed_if_delivered(2s, 10020ms), testing::Not(testing::Contains("late")));
}

TEST_F(Checks, AWindowRunsToTheEndOfRecoveryAndNoFurther) {
  fault(40s, 45s);
  EXPECT_THAT(failed_if_delivered(39980ms, 75020ms), IsEmpty());
  EXPECT_THAT(failed_if_delivered(39979ms, 41s), ElementsAre("late"));
  EXPECT_THAT(failed_if_delivered(50s, 75021ms), ElementsAre("late"));
  EXPECT_THAT(failed_if_delivered(76s, 77s), ElementsAre("late"));
  fault(70s, 70s);
  EXPECT_THAT(failed_if_delivered(50s, 100020ms), IsEmpty());
}

TEST_F(Checks, AnExpansionOpensASecondWindowOnlyUnderKeyOrder) {
  fault(40s, 40s, {.moves_keys = true});
  EXPECT_THAT(failed_if_delivered(75s, 80s), IsEmpty());
  order_by(Ordering::partition);
  EXPECT_THAT(failed_if_delivered(75s, 80s), ElementsAre("late"));
}

TEST_F(Checks, ARecordIsReadyOnlyAfterItsAcknowledgementAndItsPredecessors) {
  produce(0).timestamp = 25s;
  produce(1, 21s);
  produce(2, 50s, "other").timestamp = 20s;
  deliver(0, 35s);
  deliver(1, 35s);
  deliver(2, 50s);
  EXPECT_THAT(failed_checks(), IsEmpty());
  order_by(Ordering::none);
  EXPECT_THAT(failed_checks(), ElementsAre("late"));
}

TEST_F(Checks, AFaultOnOneKeyExcusesOnlyThatKeyOrItsTargetPartition) {
  fault(25s, 35s).key = "other";
  EXPECT_THAT(failed_if_delivered(30s, 31s), ElementsAre("late"));
  fault(25s, 35s, {.stalls_partitions = {1}}).key = "other";
  EXPECT_THAT(failed_if_delivered(30s, 31s), ElementsAre("late"));
  fault(25s, 35s, {.stalls_partitions = {0}}).key = "other";
  EXPECT_THAT(failed_if_delivered(30s, 31s), IsEmpty());
  clear_history();
  fault(25s, 35s).key = "k";
  EXPECT_THAT(failed_if_delivered(30s, 31s), IsEmpty());
}

TEST_F(Checks, NoFaultExcusesMoreThanLateMax) {
  spec.late_max = 5s;
  fault(25s, 60s);
  EXPECT_THAT(failed_if_delivered(30s, 35s), IsEmpty());
  EXPECT_THAT(failed_if_delivered(30s, 35s + 1us), ElementsAre("late"));
  EXPECT_THAT(failed_if_delivered(100s, 101s), ElementsAre("late"));
}

TEST_F(Checks, ARecordThatIsHeldForEverBreaksLateMax) {
  fault(25s, never);
  produce(0);
  EXPECT_THAT(failed_checks(), IsEmpty());
  spec.late_max = 1h;
  EXPECT_THAT(failed_checks(), ElementsAre("late"));
}

TEST_F(Checks, ARecordWithAnExcuseIsNotCountedAsCheckedEvenIfItIsOnTime) {
  fault(35s, 35s);
  for (int id = 0; const Instant due : {30s, 40s, 70s, 80s}) {
    produce(id, due - 10s);
    deliver(id++, due);
  }
  const RunStats stats = compute_stats(build_index());
  EXPECT_EQ(stats.excused, 0);
  EXPECT_EQ(stats.checked, 0.75);
}

}  // namespace
}  // namespace tarry::props
