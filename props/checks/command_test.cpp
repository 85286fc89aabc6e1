#include "props/checks/checks_fixture.hpp"

namespace tarry::props {
namespace {

using CommandKind = CommandRecorded::Kind;

TEST_F(Checks, APausedRouteIsNotLateAndSendsNothingOnceItCanKnow) {
  spec.late_max = 10s;
  add(CommandRecorded{20s, "r", CommandKind::pause});
  add(CommandRecorded{100s, "r", CommandKind::resume});
  EXPECT_THAT(failed_if_delivered(26s, 26s), IsEmpty());
  EXPECT_THAT(failed_if_delivered(27s, 27s), ElementsAre("command"));
  EXPECT_THAT(failed_if_delivered(27s, 105s), IsEmpty());
  EXPECT_THAT(failed_if_delivered(27s, 106s), ElementsAre("late"));
  outage(21s, 40s);
  EXPECT_THAT(failed_if_delivered(27s, 45s), IsEmpty());
  EXPECT_THAT(failed_if_delivered(27s, 60s), ElementsAre("command"));
}

TEST_F(Checks, ARequestThatTheNetworkHeldUpMayArriveDuringAPause) {
  add(CommandRecorded{20s, "r", CommandKind::pause});
  add(Unreachable{30s, 30s, 2, Unreachable::Cause::late_request});
  EXPECT_THAT(failed_if_delivered(30s, 30s), ElementsAre("command"));
  add(Unreachable{30s, 30s, 1, Unreachable::Cause::late_request});
  EXPECT_THAT(failed_if_delivered(30s, 30s), IsEmpty());
}

TEST_F(Checks, APauseThatNeverEndsHoldsRecords) {
  spec.late_max = 10s;
  produce(1);
  end_run(5min);
  EXPECT_THAT(failed_checks(), ElementsAre("loss"));
  add(CommandRecorded{20s, "r", CommandKind::pause});
  EXPECT_THAT(failed_checks(), IsEmpty());
}

TEST_F(Checks, AnUnreadableCommandTopicHoldsUpOnlyAnInstanceThatTakesOver) {
  spec.routes[0].command_topic = "commands";
  add(LeaderAway{20s, 100s, "commands"});
  EXPECT_EQ(excused_until(50s), 50s);
  assign(2, {0}, 30s);
  EXPECT_GT(excused_until(50s), 100s);
  EXPECT_EQ(excused_until(50s, 1), 50s);
}

TEST_F(Checks, ASkipIsAReasonToGiveUpOnThatRecordAlone) {
  produce(1);
  add(Dropped{30s, RecordId{1}, "r"});
  add(CommandRecorded{21s, "r", CommandKind::drop, RecordId{2}});
  EXPECT_THAT(failed_checks(), ElementsAre("give-up"));
  add(CommandRecorded{21s, "r", CommandKind::drop, RecordId{1}});
  EXPECT_THAT(failed_checks(), IsEmpty());
}

TEST_F(Checks, ASkippedRecordIsNotDeliveredOnceTheRouteCanKnow) {
  add(CommandRecorded{21s, "r", CommandKind::skip, RecordId{1000}});
  EXPECT_THAT(failed_if_delivered(27s, 27s), IsEmpty());
  EXPECT_THAT(failed_if_delivered(28s, 28s), ElementsAre("command"));
}

TEST_F(Checks, AFiredScheduleIsDueFromTheCommandOn) {
  spec.routes[0].scheduled = true;
  const auto failed_if_delivered_at = [&](Instant t) {
    clear_history();
    produce(1).due = 1h;
    add(CommandRecorded{30s, "r", CommandKind::fire, RecordId{1}});
    deliver(1, t);
    return failed_checks();
  };
  EXPECT_THAT(failed_if_delivered_at(29s), ElementsAre("early"));
  EXPECT_THAT(failed_if_delivered_at(36s), IsEmpty());
  EXPECT_THAT(failed_if_delivered_at(37s), ElementsAre("late"));
}

TEST_F(Checks, ARateExcusesWaitingForItAndNeitherMoreNorLess) {
  spec.routes[0].send_interval = 1s;
  const auto failed_if_spaced_by = [&](Duration gap) {
    clear_history();
    for (int id = 0; id < 10; ++id) {
      produce(id);
      deliver(id, 30s + (id * gap));
    }
    return failed_checks();
  };
  EXPECT_THAT(failed_if_spaced_by(1s), IsEmpty());
  EXPECT_THAT(failed_if_spaced_by(800ms), ElementsAre("rate"));
  EXPECT_THAT(failed_if_spaced_by(1200ms), ElementsAre("late"));
}

TEST_F(Checks, OnlyRecordsThatWaitBehindARetriedBatchUseTheRateUnseen) {
  spec.routes[0].send_interval = 10s;
  const auto excused_if_two_more_go_to = [&](int partition) {
    clear_history();
    for (int id = 0; id < 3; ++id) {
      produce(id, 20s, std::to_string(id));
      deliver(id, 200s).partition = id == 0 ? 0 : partition;
    }
    refuse(0, 30s, 31s).sequence_partition = 0;
    return excused_until(35s, 1, 1);
  };
  EXPECT_EQ(excused_if_two_more_go_to(0) - excused_if_two_more_go_to(2), 20s);
}

TEST_F(Checks, AWaitingRecordTakesItsTurnOnlyAfterTheOneBeforeItIsDue) {
  spec.routes[0].send_interval = 10s;
  const auto excused_if_last_has_key = [&](const std::string& key) {
    clear_history();
    produce(0, 20s, "failing");
    produce(1, 21s, "due late").timestamp = 90s;
    produce(2, 22s, key);
    for (int id = 0; id < 3; ++id) deliver(id, 200s);
    refuse(0, 30s, 31s).sequence_partition = 0;
    return excused_until(105s, 1, 1);
  };
  EXPECT_EQ(excused_if_last_has_key("due late") - excused_if_last_has_key("other"), 10s);
}

TEST_F(Checks, ARecordThatAGrowthMovedMayHaveWaitedBehindARetriedBatch) {
  spec.routes[0].send_interval = 10s;
  spec.routes[0].target_topics = {"out"};
  produce(0, 20s, "0");
  produce(1, 20s, "1");
  deliver(0, 200s).partition = 0;
  deliver(1, 200s).partition = 5;
  refuse(0, 30s, 31s).sequence_partition = 0;
  const Instant without_growth = excused_until(35s, 1, 1);
  spec.timing.metadata_refresh = 10s;
  add(TopicGrew{15s, "out", 4});
  EXPECT_EQ(excused_until(35s, 1, 1), without_growth);
  add(TopicGrew{150s, "out", 8});
  // Record 1 may have taken a turn, and so may the record that is asked about.
  EXPECT_EQ(excused_until(35s, 1, 1) - without_growth, 20s);
}

TEST_F(Checks, ARecordThatWaitsForALeaderUsesTheRateUnseen) {
  spec.routes[0].send_interval = 10s;
  const auto excused_if_leader_leaves = [&](std::int32_t partition) {
    clear_history();
    produce(0, 20s);
    deliver(0, 200s);
    add(LeaderAway{25s, 100s, "out", partition});
    return excused_until(35s, 1, 1);
  };
  EXPECT_GT(excused_if_leader_leaves(0), 40s);
  EXPECT_EQ(excused_if_leader_leaves(2), 35s);
}

TEST_F(Checks, AWaitingRecordUsesTheRateOfItsOwnerEvenIfALaterOneDeliversIt) {
  spec.routes[0].send_interval = 10s;
  const auto excused_if_handed_over_at = [&](Instant time) {
    clear_history();
    produce(0, 20s);
    assign(1, {1, 2, 3}, time);
    assign(2, {0}, time);
    deliver(0, 200s, 2);
    produce(1, 0s, "early", 1);
    deliver(1, 10s).partition = 1;
    add(LeaderAway{25s, 100s, "out", 0});
    return excused_until(35s, 1, 1);
  };
  EXPECT_GT(excused_if_handed_over_at(150s), 40s);
  EXPECT_EQ(excused_if_handed_over_at(1s), 35s);
}

TEST_F(Checks, RecordsBehindARetriedBatchUseTheRateAgainOnlyInANewProducer) {
  spec.routes[0].send_interval = 10s;
  const auto excused_if_retried_by = [&](int producer_id) {
    clear_history();
    for (int id = 0; id < 3; ++id) {
      produce(id, 20s, std::to_string(id));
      deliver(id, 200s);
    }
    refuse(0, 30s, 31s).sequence_partition = 0;
    AttemptFailed& retry = refuse(0, 100s, 101s);
    retry.sequence_partition = 0;
    retry.producer_id = producer_id;
    return excused_until(105s, 1, 1);
  };
  EXPECT_EQ(excused_if_retried_by(1) - excused_if_retried_by(0), 20s);
}

}  // namespace
}  // namespace tarry::props
