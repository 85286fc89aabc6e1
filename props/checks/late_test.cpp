#include "props/checks/checks_fixture.hpp"

namespace tarry::props {
namespace {

TEST_F(Checks, ARecordIsLateOnlyPastTheBound) {
  EXPECT_THAT(failed_if_delivered(30s, 30020ms), IsEmpty());
  EXPECT_THAT(failed_if_delivered(30s, 30020ms + 1us), ElementsAre("late"));
}

TEST_F(Checks, AFaultThatNothingMetExcusesNothing) {
  add(Fault{25s, "sink-fail", never});
  EXPECT_THAT(failed_if_delivered(30s, 31s), ElementsAre("late"));
  spec.recovery = 1min;
  EXPECT_THAT(failed_if_delivered(30s, 31s), ElementsAre("late"));
}

TEST_F(Checks, AnObstacleExcusesUntilItsAllowanceEndsAndNoFurther) {
  outage(40s, 45s);
  EXPECT_THAT(failed_if_delivered(39980ms, 53020ms), IsEmpty());
  EXPECT_THAT(failed_if_delivered(39979ms, 41s), ElementsAre("late"));
  EXPECT_THAT(failed_if_delivered(50s, 53021ms), ElementsAre("late"));
  EXPECT_THAT(failed_if_delivered(54s, 55s), ElementsAre("late"));
  outage(52s, 52s);
  EXPECT_THAT(failed_if_delivered(41s, 60020ms), IsEmpty());
}

TEST_F(Checks, ALateRecordsExampleNamesItsExcuse) {
  produce(0);
  deliver(0, 50s);
  EXPECT_THAT(first_example(), HasSubstr("nothing stood in its way"));
  outage(29s, 31s);
  EXPECT_THAT(first_example(),
              HasSubstr("excused until 39.000000 s, because a coordinator was away, from 29.000000 s"));
}

TEST_F(Checks, RecoveryReplacesTheAllowanceOfTheRecordsThatWereTouched) {
  add(Fault{40s, "broker-restart", 45s});
  outage(40s, 45s);
  spec.recovery = 30s;
  EXPECT_EQ(excused_until(44s), 75s);
  EXPECT_EQ(excused_until(60s), 60s);
  spec.recovery = 1s;
  EXPECT_EQ(excused_until(44s), 46s);
}

TEST_F(Checks, RecoveryAlsoCoversWhatArrivesWhileThePartitionIsBehind) {
  add(Fault{40s, "broker-restart", 45s});
  outage(40s, 45s);
  spec.recovery = 30s;
  produce(0, 34s, "touched");
  deliver(0, 70s);
  EXPECT_EQ(excused_until(60s), 75s);
  EXPECT_EQ(excused_until(71s), 71s);
}

TEST_F(Checks, RecoveryCountsFromTheFaultEvenIfTheObstacleOutlastsIt) {
  add(Fault{40s, "broker-restart", 41s});
  outage(40s, 60s);
  spec.recovery = 2s;
  EXPECT_EQ(excused_until(42s), 43s);
}

TEST_F(Checks, ASlowClockLetsItsOwnInstanceBeLateByExactlyTheJump) {
  add(ClockOff{25s, 35s, 2, -2s});
  EXPECT_THAT(failed_if_delivered(30s, 31s), ElementsAre("late"));
  add(ClockOff{25s, 35s, 1, -2s});
  EXPECT_THAT(failed_if_delivered(30s, 32020ms), IsEmpty());
  EXPECT_THAT(failed_if_delivered(30s, 32021ms), ElementsAre("late"));
  outage(31s, 31s);  // Before the slow instance thought that the record was due.
  EXPECT_THAT(failed_if_delivered(30s, 36s), IsEmpty());
  EXPECT_THAT(failed_if_delivered(28s, 36s), ElementsAre("late"));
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

TEST_F(Checks, ADeadLetterThatArrivesInALateRequestStillHoldsUpTheNextRecord) {
  produce(0);
  produce(1);
  add(TopicDeleted{20s, 40s, "dead"});
  deliver(0, 41s).dead_letter = true;
  deliver(1, 47s);
  EXPECT_THAT(failed_checks(), testing::Contains("late"));
  add(Unreachable{41s, 41s, 1, Unreachable::Cause::late_request});
  EXPECT_THAT(failed_checks(), testing::Not(testing::Contains("late")));
}

TEST_F(Checks, NoObstacleExcusesMoreThanLateMax) {
  spec.late_max = 5s;
  outage(25s, 60s);
  EXPECT_THAT(failed_if_delivered(30s, 35s), IsEmpty());
  EXPECT_THAT(failed_if_delivered(30s, 35s + 1us), ElementsAre("late"));
  EXPECT_THAT(failed_if_delivered(100s, 101s), ElementsAre("late"));
}

TEST_F(Checks, ARecordThatIsHeldForEverBreaksLateMax) {
  produce(0);
  refuse(0, 30s, never);
  EXPECT_THAT(failed_checks(), IsEmpty());
  spec.late_max = 1h;
  EXPECT_THAT(failed_checks(), ElementsAre("late"));
}

TEST_F(Checks, ARecordWithAnExcuseIsNotCountedAsCheckedEvenIfItIsOnTime) {
  outage(35s, 35s);
  for (int id = 0; const Instant due : {30s, 40s, 70s, 80s}) {
    produce(id, due - 10s);
    deliver(id++, due);
  }
  const RunStats stats = compute_stats(build_index());
  EXPECT_EQ(stats.excused, 0);
  EXPECT_EQ(stats.checked, 0.75);
  EXPECT_EQ(stats.excused_time, 5s + 8s);  // The first takeover, and the outage.
}

TEST_F(Checks, ALongRetryUnderALimitExcusesOtherPartitionsForAProducersStart) {
  spec.timing.round_trip = 100ms;
  const auto excused_if_isolated_at = [&](Instant time) {
    clear_history();
    refuse(0, 30s, 30s).sequence_partition = 0;
    refuse(0, time, time);
    return excused_until(time - 500ms, 1, 1) > time;
  };
  EXPECT_FALSE(excused_if_isolated_at(32s));
  spec.routes[0].gives_up = true;
  spec.routes[0].max_attempts = 3;
  EXPECT_FALSE(excused_if_isolated_at(30800ms));
  EXPECT_TRUE(excused_if_isolated_at(32s));
  EXPECT_EQ(excused_until(31500ms, 1, 1), 32800ms);
}

TEST_F(Checks, AReplacedProducerMayHaveUsedOneTurnOfTheRateUnseen) {
  spec.timing.round_trip = 1ms;
  spec.routes[0].gives_up = true;
  spec.routes[0].max_attempts = 3;
  refuse(0, 30s, 30s).sequence_partition = 0;
  refuse(0, 40s, 40s);
  EXPECT_EQ(excused_until(38s, 1, 1), 38s);
  spec.routes[0].send_interval = 2s;
  EXPECT_GT(excused_until(38s, 1, 1), 40s);
  EXPECT_EQ(excused_until(36s, 1, 1), 36s);
}

}  // namespace
}  // namespace tarry::props
