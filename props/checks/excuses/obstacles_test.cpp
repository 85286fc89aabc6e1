#include "props/checks/checks_fixture.hpp"
#include "props/checks/excuses/route_obstacles.hpp"

namespace tarry::props {
namespace {

using State = InstanceChanged::State;
using Outcome = AttemptFailed::Outcome;

/// Which records each kind of obstacle stands in front of, and until when.
using Obstacles = Checks;

TEST_F(Obstacles, ACrashExcusesOnlyThePartitionsThatLostTheirOwner) {
  change(2, State::started, 1s);
  assign(1, {0, 1}, 2s);
  assign(2, {2, 3}, 3s);
  change(1, State::killed, 40s);
  add(Joining{47s, "r", 2, {2, 3}});
  assign(2, {0, 1, 2, 3}, 52s);
  EXPECT_EQ(excused_until(41s, 0), 57s);
  EXPECT_EQ(excused_until(48s, 2), 48s);
  spec.routes[0].exactly_once = true;
  EXPECT_EQ(excused_until(48s, 2), 54s);
}

TEST_F(Obstacles, ATakeoverWaitsForTheLastOwnersThrottledRequests) {
  change(2, State::started, 1s);
  assign(1, {1, 2, 3}, 40s);
  assign(2, {0}, 40s);
  add(Unreachable{41s, 60s, 1, Unreachable::Cause::throttled});
  EXPECT_EQ(excused_until(41s), 45s);
  add(Unreachable{39s, 41s, 1, Unreachable::Cause::throttled});
  EXPECT_EQ(excused_until(41s), 65s);
}

TEST_F(Obstacles, ATakeoverWaitsForALastOwnerThatIsCutOffOnlyWhileThatOneStillCommits) {
  spec.routes[0].target = Target::kafka;
  change(2, State::started, 1s);
  assign(1, {1, 2, 3}, 40s);
  assign(2, {0}, 40s);
  const History without_commit = history;
  add(Committed{48s, "r", 0, 0, 1});
  EXPECT_EQ(excused_until(41s), 45s);
  history = without_commit;
  add(Unreachable{39s, 60s, 1, Unreachable::Cause::cut_off});
  add(Committed{50s, "r", 1, 0, 1});
  EXPECT_EQ(excused_until(41s), 45s);
  add(Committed{48s, "r", 0, 0, 1});
  EXPECT_EQ(excused_until(41s), 53s);
  spec.routes[0].target = Target::http;
  spec.routes[0].dead_letter.clear();
  EXPECT_EQ(excused_until(41s), 45s);
}

TEST_F(Obstacles, ARunOfHangsEarnsARoundTripForEachMetadataRefreshInIt) {
  spec.timing.metadata_refresh = 1s;
  spec.timing.round_trip = 1ms;
  const auto allowance_after_hang = [&](Instant begin) {
    AttemptFailed& attempt = refuse(7, begin, begin);
    attempt.until = begin + 10s;
    attempt.outcome = Outcome::unanswered;
    attempt.breaks_connection = true;
    return excused_until(begin + 1s) - (begin + 10s);
  };
  const Duration first = allowance_after_hang(40s);
  EXPECT_EQ(allowance_after_hang(51s), first + 10ms);
  EXPECT_EQ(allowance_after_hang(200s), first);
}

TEST_F(Obstacles, AHangingDeadLetterHoldsUpOtherRecordsOnlyIfANewConsumerWaitedForIt) {
  AttemptFailed& attempt = refuse(7, 40s, 52s);
  attempt.until = 52s;
  attempt.destination = AttemptFailed::Destination::dead_letter;
  attempt.outcome = Outcome::unanswered;
  attempt.breaks_connection = true;
  add(InstanceChanged{52s + 100ms, 2, State::expelled, "r"});
  add(InstanceChanged{52s + 100ms, 1, State::expelled, "another route"});
  add(InstanceChanged{100s, 1, State::expelled, "r"});
  const History expelled_for_other_reasons = history;
  add(Committed{51s, "r", 1, 0, 1});
  EXPECT_EQ(excused_until(41s), 41s);
  history = expelled_for_other_reasons;
  add(InstanceChanged{52s + 100ms, 1, State::expelled, "r"});
  EXPECT_EQ(excused_until(41s), 41s);
  add(Committed{51s, "r", 1, 0, 1});
  EXPECT_GT(excused_until(41s), 52s);
  EXPECT_EQ(excused_until(39s), 39s);
}

TEST_F(Obstacles, ACallHoldsUpOtherRecordsOnlyIfItHungAndANewConsumerWaitedForIt) {
  spec.routes[0].target = Target::http;
  spec.routes[0].concurrency = 8;
  spec.routes[0].longest_call = 12s;
  const auto excused_after = [&](Outcome outcome, Instant expelled) {
    const History before = history;
    refuse(7, 40s, 40s).outcome = outcome;
    add(Committed{expelled - 1s, "r", 1, 0, 1});
    add(InstanceChanged{expelled, 1, State::expelled, "r"});
    const Instant until = excused_until(40s + 10ms);
    history = before;
    return until;
  };
  EXPECT_GT(excused_after(Outcome::unanswered, 52s + 100ms), 52s);
  EXPECT_EQ(excused_after(Outcome::unanswered, 60s), 40s + 10ms);
  EXPECT_EQ(excused_after(Outcome::refused, 40s + 500ms), 40s + 10ms);
}

TEST_F(Obstacles, AMemberThatIsSlowToJoinAgainIsExcusedForOneRoundOnly) {
  add(RebalanceAnnounced{40s, "r", 1});
  add(Joining{140s, "r", 1});
  assign(1, {0, 1, 2, 3}, 145s);
  EXPECT_EQ(excused_until(41s), 54s);
  EXPECT_EQ(excused_until(100s), 100s);
  EXPECT_EQ(excused_until(141s), 150s);
}

TEST_F(Obstacles, AMemberThatCrashesWhileJoiningMayHoldTheGroupForTwoRounds) {
  add(Joining{40s, "r", 1});
  add(InstanceChanged{41s, 1, InstanceChanged::State::killed});
  add(InstanceChanged{41s, 2, InstanceChanged::State::started});
  assign(2, {0, 1, 2, 3}, 200s);
  EXPECT_EQ(excused_until(42s), 65s);
}

TEST_F(Obstacles, ACooperativeMemberWorksUntilItIsKilledEvenInARebalance) {
  add(Joining{40s, "r", 1, {0, 1, 2, 3}});
  change(1, State::killed, 45s);
  change(1, State::started, 46s);
  assign(1, {0, 1, 2, 3}, 50s);
  EXPECT_EQ(excused_until(41s), 41s);
  EXPECT_EQ(excused_until(45s), 55s);
}

TEST_F(Obstacles, AChangeOfAssignmentHoldsUpOnlyWhatHasYetToBeFetched) {
  assign(1, {0, 1}, 40s);
  add(Joining{43s, "r", 1, {0, 1}});
  assign(1, {0, 1}, 60s);
  EXPECT_EQ(excused_until(41s), 41s);
  EXPECT_THAT(failed_if_delivered(41s, 45s), IsEmpty());
}

TEST_F(Obstacles, WithNoInstanceRunningEverythingWaitsForTheNextOne) {
  change(1, State::killed, 40s);
  EXPECT_EQ(excused_until(500s), never);
  change(1, State::started, 600s);
  assign(1, {0, 1, 2, 3}, 603s);
  EXPECT_EQ(excused_until(500s), 608s);
}

TEST_F(Obstacles, AFrozenInstanceExcusesItsPartitionsOnlyUntilTheyMove) {
  add(Unreachable{40s, 400s, 1});
  assign(2, {0}, 50s);
  EXPECT_EQ(excused_until(41s, 0), 55s);
  EXPECT_EQ(excused_until(41s, 1), 408s);
}

TEST_F(Obstacles, AShortPauseGetsAShortAllowance) {
  add(NetworkSlow{40s, 40s + 1ms, 1ms});
  EXPECT_EQ(excused_until(40s), 40s + 4ms);
}

TEST_F(Obstacles, AnAbsentLeaderStandsInFrontOfItsOwnPartition) {
  add(LeaderAway{40s, 45s, "in", 1});
  add(LeaderAway{40s, 46s, "out", 2});
  add(LeaderAway{40s, 99s, "unrelated", 0});
  EXPECT_EQ(excused_until(41s, 0, 0), 41s);
  EXPECT_EQ(excused_until(41s, 1, 0), 53s);
  EXPECT_EQ(excused_until(41s, 0, 2), 54s);
  spec.routes[0].exactly_once = true;
  EXPECT_EQ(excused_until(41s, 0, 0), 54s);
}

TEST_F(Obstacles, UnderARetryLimitAnAbsentLeaderCostsOtherPartitionsOneReconnectAtMost) {
  add(LeaderAway{40s, 60s, "out", 2});
  spec.routes[0].max_attempts = 3;
  EXPECT_EQ(excused_until(45s), 45s);
  spec.routes[0].gives_up = true;
  EXPECT_EQ(excused_until(45s), 45s + Allowances(spec.routes[0], spec.timing).reconnect);
  EXPECT_EQ(excused_until(40s), 40s);
  EXPECT_EQ(excused_until(60s), 60s);
}

TEST_F(Obstacles, AFailingRecordExcusesItsOwnKeyAndNoOther) {
  produce(0);
  refuse(0, 30s, 50s);
  deliver(0, 57s);
  EXPECT_THAT(failed_if_delivered(40s, 58s), IsEmpty());
  EXPECT_THAT(failed_if_delivered(40s, 58s + spec.late + 1ms), ElementsAre("late"));
  EXPECT_EQ(excused_until(40s), 40s);
  order_by(Ordering::partition);
  EXPECT_GE(excused_until(40s), 57s);
}

TEST_F(Obstacles, ARouteProbesOnlyAfterEightAnswersOfNotNowInARow) {
  const auto probing_obstacles = [&] {
    const HistoryIndex index = build_index();
    return std::ranges::count(index.routes[0].obstacles->all(), Obstacle::Kind::probing, &Obstacle::kind);
  };
  produce(0);
  produce(1, 20s, "other");
  for (int second = 30; second < 39; ++second) refuse(0, 1s * second, 0s).says_not_now = true;
  EXPECT_EQ(probing_obstacles(), 2);
  deliver(1, 33s + 500ms);
  EXPECT_EQ(probing_obstacles(), 0);
}

TEST_F(Obstacles, ABatchThatIsRetriedHoldsItsTargetPartition) {
  refuse(0, 30s, 50s).sequence_partition = 1;
  EXPECT_EQ(excused_until(31s, 0, 1), 38s);
  EXPECT_EQ(excused_until(31s, 0, 0), 31s);
}

TEST_F(Obstacles, ATargetThatWasSeenToFailEverythingExcusesTheRouteUntilItHeals) {
  refuse(0, 30s, 50s).fails_every_record = true;
  EXPECT_EQ(excused_until(29s, 3), 29s);
  EXPECT_EQ(excused_until(45s, 3), 58s);
}

TEST_F(Obstacles, HangingFirstAttemptsCanTakeEverySlotButRetriesCannot) {
  Route& route = spec.routes[0];
  route.target = Target::http;
  route.concurrency = 2;
  route.longest_call = 10s;
  for (const Instant time : {30s, 50s}) {
    for (const int id : {0, 1}) refuse(id, time, never).outcome = Outcome::unanswered;
  }
  end_run(2h);
  EXPECT_EQ(excused_until(31s), 40s + route.time_per_record);
  EXPECT_EQ(excused_until(51s), 51s);
  assign(1, {0, 1, 2, 3}, 45s);
  EXPECT_EQ(excused_until(51s), 60s + route.time_per_record) << "it may have forgotten the failures";
}

TEST_F(Obstacles, ARecordThatFailedBeforeItWasDueWaitsAmongTheRetries) {
  Route& route = spec.routes[0];
  route.target = Target::http;
  route.concurrency = 2;
  route.longest_call = 10s;
  refuse(0, 50s, 50s).outcome = Outcome::unanswered;
  end_run(2h);
  EXPECT_EQ(excused_until(51s), 51s);
  refuse(1000, 41s, 41s);  // The record that `excused_until` asks about.
  EXPECT_EQ(excused_until(51s), 60s + route.time_per_record);
}

TEST_F(Obstacles, AStuckKeyExcusesItsPartitionOnlyOnceItHasFilledTheBuffer) {
  spec.routes[0].partition_buffer = 20'000;
  produce(0).bytes = 5000;
  refuse(0, 30s, 50s);
  deliver(0, 51s);
  EXPECT_EQ(excused_until(40s), 40s);
  produce(1, 21s).bytes = 5000;
  deliver(1, 51s);
  EXPECT_GT(excused_until(40s), 51s);
  EXPECT_EQ(excused_until(40s, 1), 40s);
}

TEST_F(Obstacles, AnOutageOfItsProducerExcusesARecordBehindABufferFullOfLaterOnes) {
  const auto is_late = [&](std::size_t bytes, Instant outage_begin) {
    clear_history();
    add(LeaderAway{outage_begin, outage_begin + 1s, "in", 0});
    produce(0, 60s).bytes = bytes;
    deliver(0, 70s);
    Produced& overtaken = produce(1, 61s, "other");
    overtaken.sent = overtaken.timestamp = 55s;
    deliver(1, 70s + 1ms);
    return std::ranges::count(failed_checks(), "late") > 0;
  };
  spec.routes[0].partition_buffer = 20'000;
  EXPECT_FALSE(is_late(10'000, 54s));
  EXPECT_TRUE(is_late(5'000, 54s));
  EXPECT_TRUE(is_late(10'000, 10s));
}

TEST_F(Obstacles, ATransactionCountsOnlyIfSomethingLeftItOpen) {
  add(TransactionOpen{40s, 50s, 2, {{"in", 1}}});
  EXPECT_EQ(excused_until(41s, 1), 41s);
  change(2, State::killed, 40s + 1ms);
  EXPECT_GE(excused_until(41s, 1), 50s);
  EXPECT_EQ(excused_until(41s, 0), 41s);
}

TEST_F(Obstacles, GrowthExcusesKeysOnlyUnderKeyOrderAndUntilTheyHaveSettled) {
  spec.routes[0].settle = 20s;
  add(TopicGrew{40s, "in", 6});
  EXPECT_EQ(excused_until(45s), 45s);  // Produced before the growth.
  EXPECT_EQ(excused_until(55s), 40s + 5s + 20s + 10s + 2s);
  order_by(Ordering::partition);
  EXPECT_EQ(excused_until(55s), 55s);
}

TEST_F(Obstacles, ARecordWhoseFetchWasHeldUpUntilAGrowthMeetsTheGate) {
  spec.routes[0].max_backoff = 0s;
  spec.routes[0].settle = 20s;
  add(TopicGrew{36s, "in", 6});
  add(Unreachable{34s, 37s, 2, Unreachable::Cause::cut_off});
  add(CoordinatorAway{34s, 37s, "r"});
  EXPECT_EQ(excused_until(45s), 45s);
  add(Unreachable{34s, 37s, 1, Unreachable::Cause::cut_off});
  EXPECT_GT(excused_until(45s), 60s);
}

TEST_F(Obstacles, AKeyThatWasGivenUpWaitsForAProducerUntilOneOfItsRecordsIsDelivered) {
  spec.routes[0].target = Target::kafka;
  spec.timing.round_trip = 10ms;
  produce(1, 10s, "another");
  deliver(1, 20s).dead_letter = true;
  EXPECT_EQ(excused_until(45s), 45s);
  produce(2, 15s, "probe");
  deliver(2, 25s).dead_letter = true;
  EXPECT_EQ(excused_until(45s), 45s + 80ms);
  spec.routes[0].target = Target::http;
  EXPECT_EQ(excused_until(45s), 45s);
  spec.routes[0].target = Target::kafka;
  produce(3, 20s, "probe");
  deliver(3, 30s);
  EXPECT_EQ(excused_until(45s), 45s);
}

TEST_F(Obstacles, AnExpulsionThatIsSeenLateCountsOnlyAfterAnOutageThatCanEndASession) {
  spec.routes[0].max_backoff = 0s;
  const auto excused_after_outage = [&](Instant begin) {
    clear_history();
    outage(begin, 50s);
    change(1, State::expelled, 55s);
    assign(1, {0, 1, 2, 3}, 56s);
    return excused_until(49s);
  };
  EXPECT_GE(excused_after_outage(40s), 56s);
  EXPECT_EQ(excused_after_outage(49s), 52s);
}

TEST_F(Obstacles, ABacklogMayOutlastTheAllowanceOnlyWhileItKeepsMoving) {
  const auto failed_if_drained_every = [&](Duration interval) {
    clear_history();
    outage(25s, 32s);
    for (int id = 0; id < 1000; ++id) {
      produce(id, 20s, std::to_string(id));
      deliver(id, 40s + (id * interval));
    }
    return failed_checks();
  };
  EXPECT_THAT(failed_if_drained_every(spec.routes[0].time_per_record), IsEmpty());
  EXPECT_THAT(failed_if_drained_every(2 * spec.routes[0].time_per_record), ElementsAre("late"));
}

}  // namespace
}  // namespace tarry::props
