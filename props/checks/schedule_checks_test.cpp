#include "props/checks/checks_fixture.hpp"

namespace tarry::props {
namespace {

/// The checks on a schedule route, where each record has its own due time and can be cancelled.
class ScheduleChecks : public Checks {
 protected:
  ScheduleChecks() { spec.routes = {{.name = "r", .from = "in", .scheduled = true}}; }

  void schedule(int id, Instant due, Instant t = 20s) { produce(id, t).due = due; }
  void cancel(int id, Instant t) { add(Cancelled{t, RecordId(id)}); }
};

TEST_F(ScheduleChecks, ARecordIsDueByItsOwnHeaders) {
  schedule(0, 50s);
  deliver(0, 50s - 1us);
  schedule(1, 60s);
  deliver(1, 61s);
  EXPECT_THAT(failed_checks(), ElementsAre("early", "late"));
}

TEST_F(ScheduleChecks, ACancelledRecordIsNotLostAndMustNotArrive) {
  schedule(0, 50s);
  cancel(0, 50s - 20ms);
  EXPECT_THAT(failed_checks(), IsEmpty());
  deliver(0, 50s);
  EXPECT_THAT(failed_checks(), ElementsAre("cancel"));
  EXPECT_THAT(first_example(), HasSubstr("cancelled 20.000 ms before it was due"));
}

TEST_F(ScheduleChecks, ACancelAfterTheDeadlineNeedNotTakeEffect) {
  schedule(0, 50s);
  cancel(0, 50s - 19ms);
  deliver(0, 50s);
  EXPECT_THAT(failed_checks(), IsEmpty());
  spec.routes[0].grace = 10ms;
  EXPECT_THAT(failed_checks(), ElementsAre("cancel"));
}

TEST_F(ScheduleChecks, OnlyAnObstacleThatHidesTheCancelExcusesIt) {
  schedule(0, 50s);
  cancel(0, 40s);
  deliver(0, 50s);
  outage(39s, 41s);
  EXPECT_THAT(failed_checks(), ElementsAre("cancel"));
  outage(39s, 55s);
  EXPECT_THAT(failed_checks(), IsEmpty());
  spec.routes[0].grace = 20ms;
  EXPECT_THAT(failed_checks(), ElementsAre("cancel"));
}

TEST_F(ScheduleChecks, ALongGraceCountsOnlyWhileAnObstacleHidesTheSource) {
  spec.routes[0].grace = 1s;
  schedule(0, 50s);
  cancel(0, 49500ms);
  deliver(0, 50s);
  EXPECT_THAT(failed_checks(), ElementsAre("cancel"));
  outage(49s, 55s);
  EXPECT_THAT(failed_checks(), IsEmpty());
  cancel(0, 49s);
  EXPECT_THAT(failed_checks(), ElementsAre("cancel"));
}

TEST_F(ScheduleChecks, AFastClockMovesTheCancelDeadlineByExactlyItsJump) {
  add(ClockOff{30s, 60s, 1, 5s});
  schedule(0, 50s);
  cancel(0, 45s);
  deliver(0, 45s);
  EXPECT_THAT(failed_checks(), IsEmpty());
  cancel(0, 44s);
  EXPECT_THAT(failed_checks(), ElementsAre("cancel"));
}

TEST_F(ScheduleChecks, AKeyIsDeliveredByDueTimeThenOffset) {
  schedule(0, 50s);
  schedule(1, 40s);
  schedule(2, 50s);
  deliver(1, 40s);
  deliver(2, 50s);
  deliver(0, 50s + 1ms);
  EXPECT_THAT(failed_checks(), ElementsAre("order"));
  EXPECT_THAT(first_example(), HasSubstr("record 0 (key \"k\", in/0/0) must precede record 2"));
}

TEST_F(ScheduleChecks, PartitionOrderRelatesDifferentKeys) {
  produce(0, 20s, "a").due = 50s;
  produce(1, 20s, std::nullopt).due = 50s;
  deliver(1, 50s);
  deliver(0, 50s + 1ms);
  EXPECT_THAT(failed_checks(), IsEmpty());
  order_by(Ordering::partition);
  EXPECT_THAT(failed_checks(), ElementsAre("order"));
}

TEST_F(ScheduleChecks, ARecordThatIsProducedOverdueIsExemptFromOrder) {
  schedule(0, 40s);
  deliver(0, 40s);
  schedule(1, 30s, 45s);
  deliver(1, 45s);
  EXPECT_THAT(failed_checks(), IsEmpty());
}

TEST_F(ScheduleChecks, AnUnreadableRecordIsHeldOrGivenUpButNeverDelivered) {
  produce(0);
  commit(1, 21s);
  EXPECT_THAT(failed_checks(), IsEmpty());
  add(Released{22s, RecordId{0}, "r"});
  EXPECT_THAT(failed_checks(), ElementsAre("loss"));
  spec.dead_lettered = 1;
  Delivered& delivery = deliver(0, 22s);
  delivery.dead_letter = true;
  EXPECT_THAT(failed_checks(), IsEmpty());
  deliver(0, 23s);
  EXPECT_THAT(failed_checks(), testing::Contains("early"));
}

TEST_F(ScheduleChecks, ACrashExplainsARepeatOnlyUntilTheRecordIsReleased) {
  schedule(0, 40s);
  commit(1, 21s);
  deliver(0, 40s);
  change(1, InstanceChanged::State::killed, 41s);
  deliver(0, 50s, 2);
  EXPECT_THAT(failed_checks(), IsEmpty());
  add(Released{40200ms, RecordId{0}, "r"});
  EXPECT_THAT(failed_checks(), ElementsAre("duplicate"));
}

TEST_F(ScheduleChecks, ARecordMustReachTheTopicThatItNames) {
  schedule(0, 40s);
  deliver(0, 40s).misrouted = true;
  EXPECT_THAT(failed_checks(), ElementsAre("integrity"));
}

}  // namespace
}  // namespace tarry::props
