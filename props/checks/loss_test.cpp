#include "props/checks/checks_fixture.hpp"

namespace tarry::props {
namespace {

TEST_F(Checks, LossNamesTheRecordItsKeyAndWhatHappenedWhen) {
  produce(17, 20s, "key-17");
  commit(1, 25s);
  EXPECT_THAT(failed_checks(), ElementsAre("loss"));
  EXPECT_EQ(first_example(),
            R"(record 17 (key "key-17", in/0/0) on route "r": produced at 20.000000 s, due at 30.000000 s, )"
            "never delivered, committed at 25.000000 s");
}

TEST_F(Checks, ARecordIsHeldOnlyIfUncommittedBehindAnObstacleThatStillStands) {
  produce(0);
  add(Fault{15s, "sink-fail", never});
  refuse(0, 30s, 500s);
  refuse(1, 30s, never);
  end_run(600s);
  EXPECT_THAT(failed_checks(), ElementsAre("loss"));
  refuse(0, 500s, never);
  EXPECT_THAT(failed_checks(), IsEmpty());
  EXPECT_EQ(compute_stats(build_index()).held, 1);
  commit(1, 40s);
  EXPECT_THAT(failed_checks(), ElementsAre("loss"));
}

TEST_F(Checks, ARecordIsHeldBehindABufferThatIsFullOfRepeatsThatFailForEver) {
  const auto loses = [&](std::size_t bytes, Instant fails_until, bool is_in_doubt = true) {
    clear_history();
    produce(0).bytes = bytes;
    produce(1, 21s, "other");
    if (is_in_doubt) refuse(0, 30s, fails_until).outcome = AttemptFailed::Outcome::answer_lost;
    deliver(0, 30s);
    refuse(0, 31s, fails_until);
    end_run(600s);
    return std::ranges::count(failed_checks(), "loss") > 0;
  };
  spec.routes[0].partition_buffer = 20'000;
  EXPECT_FALSE(loses(10'000, never));
  EXPECT_TRUE(loses(5'000, never));
  EXPECT_TRUE(loses(10'000, 40s));
  EXPECT_TRUE(loses(10'000, never, /*is_in_doubt=*/false));
}

TEST_F(Checks, ACopyThatTheRunDidNotWaitForIsHeldUnlessItWasCommitted) {
  produce(0).not_awaited = true;
  end_run(600s);
  EXPECT_THAT(failed_checks(), IsEmpty());
  commit(1, 40s);
  EXPECT_THAT(failed_checks(), ElementsAre("loss"));
}

TEST_F(Checks, ARecordIsHeldBehindAHeldRecordOnlyIfItMustFollowIt) {
  produce(0);
  refuse(0, 30s, never);
  produce(1, 21s);
  end_run(600s);
  EXPECT_THAT(failed_checks(), IsEmpty());
  produce(2, 22s, "other");
  EXPECT_THAT(failed_checks(), ElementsAre("loss"));
}

TEST_F(Checks, AnOverdueRecordIsHeldBehindAHeldOneOnlyWhereLatenessIsNotJudged) {
  const auto failed_if_stamped = [&](Instant timestamp, int partition) {
    clear_history();
    produce(0);
    add(Unreachable{25s, never, 1});
    produce(1, 21s, "other", partition).timestamp = timestamp;
    end_run(600s);
    return failed_checks();
  };
  EXPECT_THAT(failed_if_stamped(1s, 0), ElementsAre("loss"));
  spec.skipped_checks = {"late"};
  EXPECT_THAT(failed_if_stamped(1s, 0), IsEmpty());
  EXPECT_THAT(failed_if_stamped(1s, 1), ElementsAre("loss"));
}

TEST_F(Checks, ADeletedSourceExcusesOnlyTheRecordsThatItHeld) {
  produce(0);
  add(TopicDeleted{25s, 25s, "in"});
  end_run(600s);
  EXPECT_THAT(failed_checks(), IsEmpty());
  produce(1, 40s).offset = 0;
  EXPECT_THAT(failed_checks(), ElementsAre("loss"));
  deliver(1, 50s);
  EXPECT_THAT(failed_checks(), ElementsAre("commit"));
  commit(1, 51s);
  EXPECT_THAT(failed_checks(), IsEmpty());
}

TEST_F(Checks, ASubjectThatEndsByItselfHoldsNoRecord) {
  spec.skipped_checks = {"exit"};
  for (const auto state : {InstanceChanged::State::killed, InstanceChanged::State::failed}) {
    clear_history();
    change(1, state, 5s);
    produce(0);
    end_run(10min);
    EXPECT_EQ(failed_checks().empty(), state == InstanceChanged::State::killed);
  }
}

}  // namespace
}  // namespace tarry::props
