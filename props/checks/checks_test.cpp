// Each check is shown a planted history that it must refuse, beside the nearest one that it must accept.

#include "props/checks/checks_fixture.hpp"

namespace tarry::props {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using State = InstanceChanged::State;

TEST_F(Checks, LossNamesTheRecordItsKeyAndWhatHappenedWhen) {
  produce(17, 20s, "key-17");
  commit(1, 25s);
  EXPECT_THAT(failed(), ElementsAre("loss"));
  EXPECT_EQ(example(),
            R"(record 17 (key "key-17", in/0/0) on route "r": produced at 20.000000 s, due at 30.000000 s, )"
            "never delivered, committed at 25.000000 s");
}

TEST_F(Checks, ARecordIsHeldOnlyIfUncommittedBehindItsOwnEndlessFault) {
  produce(0);
  fault(15s, 500s);
  fault(15s, never).route = "another";
  EXPECT_THAT(failed(), ElementsAre("loss"));
  fault(15s, never);
  EXPECT_THAT(failed(), IsEmpty());
  EXPECT_EQ(compute_stats(evidence()).held, 1);
  commit(1, 40s);
  EXPECT_THAT(failed(), ElementsAre("loss"));
}

TEST_F(Checks, EarlyByAMicrosecondIsEarlyEvenInAFault) {
  fault(25s, 35s);
  EXPECT_THAT(failed_if_delivered(30s, 30s), IsEmpty());
  EXPECT_THAT(failed_if_delivered(30s, 30s - 1us), ElementsAre("early"));
}

TEST_F(Checks, AFastClockAllowsItsOwnInstanceExactlyThatMuchWhileItLasts) {
  fault(25s, 35s, {.opens_window = false, .clock_step = 2s});
  EXPECT_THAT(failed_if_delivered(30s, 28s), IsEmpty());
  EXPECT_THAT(failed_if_delivered(30s, 28s - 1us), ElementsAre("early"));
  EXPECT_THAT(failed_if_delivered(30s, 28s, 2), ElementsAre("early"));
  EXPECT_THAT(failed_if_delivered(37s, 35001ms), IsEmpty());
  EXPECT_THAT(failed_if_delivered(38s, 37s), ElementsAre("early"));
  EXPECT_THAT(failed_if_delivered(30s, 31s), ElementsAre("late"));
}

TEST_F(Checks, ASlowClockAllowsItsOwnInstanceExactlyThatMuch) {
  fault(25s, 35s, {.opens_window = false, .clock_step = -2s});
  EXPECT_THAT(failed_if_delivered(30s, 32020ms), IsEmpty());
  EXPECT_THAT(failed_if_delivered(30s, 32021ms), ElementsAre("late"));
  EXPECT_THAT(failed_if_delivered(30s, 31s, 2), ElementsAre("late"));
  fault(31s, 31s);  // A hand-over, before the slow instance thought the record due.
  EXPECT_THAT(failed_if_delivered(30s, 36s, 2), IsEmpty());
  EXPECT_THAT(failed_if_delivered(28s, 36s, 2), ElementsAre("late"));
}

TEST_F(Checks, LateIsPastTheBound) {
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
  EXPECT_THAT(failed(), IsEmpty());
  order_by(Ordering::none);
  EXPECT_THAT(failed(), ElementsAre("late"));
}

TEST_F(Checks, OrderWithinOneBatchIsExplainedByTheCycle) {
  for (const int id : {0, 1, 2}) produce(id);
  for (const int id : {2, 1, 0}) deliver(id);
  EXPECT_THAT(failed(), ElementsAre("order"));
  EXPECT_EQ(find_violations(evidence())[0].count, 2);
  EXPECT_THAT(
      example(),
      HasSubstr(R"(record 0 (key "k", in/0/0) must precede record 2 (key "k", in/0/2), by way of record 1)"));
}

TEST_F(Checks, KeyOrderLeavesOtherKeysAndNullKeysFree) {
  produce(0, 20s, "a");
  produce(1, 20s, std::nullopt);
  produce(2, 20s, std::nullopt);
  produce(3, 20s, "b");
  for (const int id : {3, 2, 1, 0}) deliver(id);
  EXPECT_THAT(failed(), IsEmpty());
  order_by(Ordering::partition);
  EXPECT_THAT(failed(), ElementsAre("order"));
}

TEST_F(Checks, PartitionOrderHoldsWithinEachTargetPartition) {
  order_by(Ordering::partition);
  produce(0);
  produce(1);
  deliver(1).partition = 5;
  deliver(0);
  EXPECT_THAT(failed(), IsEmpty());
}

TEST_F(Checks, OrderIsSeenAcrossALostRecordAndIgnoresRepeats) {
  spec.duplicates = 1;
  for (const int id : {0, 1, 2}) produce(id);
  for (const int id : {0, 2, 0}) deliver(id);
  EXPECT_THAT(failed(), ElementsAre("loss"));
  restart();
  for (const int id : {0, 1, 2}) produce(id);
  for (const int id : {2, 0}) deliver(id);
  EXPECT_THAT(failed(), ElementsAre("loss", "order"));
}

TEST_F(Checks, KeyOrderHoldsAcrossPartitionsUnlessConcurrentOrStale) {
  spec.late = 1h;
  const auto swapped = [&](Instant second_sent, int second_knew) {
    restart();
    produce(0, 20s, "k", 1);
    Produced& second = produce(1, 21s, "k", 0);
    second.sent = second_sent;
    second.partitions = second_knew;
    deliver(1, 31s);
    deliver(0, 32s);
    return failed();
  };
  EXPECT_THAT(swapped(20s + 1us, 6), ElementsAre("order"));
  EXPECT_THAT(swapped(20s + 1us, 4), ElementsAre("order"));
  EXPECT_THAT(swapped(20s, 6), IsEmpty());
  EXPECT_THAT(swapped(20s + 1us, 2), IsEmpty());
}

// Pairwise, this would be ten billion edges.
TEST_F(Checks, OrderCopesWithOneKeyInManyRecordsAcrossPartitions) {
  constexpr int count = 200'000;
  spec.late = 1h;
  for (int id = 0; id < count; ++id) {
    add(Produced{20s + (id * 2ms), RecordId(id), "in", id % 2, 4, id / 2, "k", 20s + (id * 2ms) - 1ms, 20s});
  }
  for (int id = 1; id <= count; ++id) deliver(id % count, 1000s);
  const std::vector<Violation> violations = find_violations({history, spec});
  ASSERT_EQ(violations.size(), 1);
  EXPECT_EQ(violations[0].count, count - 1);
}

TEST_F(Checks, IntegrityCoversEachPart) {
  for (const auto& [part, name] : {std::pair{&Fingerprint::key, "key"},
                                   {&Fingerprint::value, "value"},
                                   {&Fingerprint::headers, "headers"}}) {
    restart();
    produce(0);
    deliver(0).fingerprint.*part = 1;
    EXPECT_THAT(failed(), ElementsAre("integrity"));
    EXPECT_THAT(example(), HasSubstr(std::string{"the "} + name + " changed: record 0"));
  }
}

TEST_F(Checks, IntegrityRefusesAWrongSourceAndWhatWasNeverProduced) {
  produce(0);
  deliver(0).source = "in/0/1";
  deliver(9);
  deliver(9).id.reset();
  EXPECT_THAT(failed(), ElementsAre("integrity"));
  EXPECT_EQ(find_violations(evidence())[0].count, 3);
}

TEST_F(Checks, AFaultOnOneKeyExcusesOnlyThatKeyOrItsTargetPartition) {
  fault(25s, 35s).key = "other";
  EXPECT_THAT(failed_if_delivered(30s, 31s), ElementsAre("late"));
  fault(25s, 35s, {.stalls_partitions = {1}}).key = "other";
  EXPECT_THAT(failed_if_delivered(30s, 31s), ElementsAre("late"));
  fault(25s, 35s, {.stalls_partitions = {0}}).key = "other";
  EXPECT_THAT(failed_if_delivered(30s, 31s), IsEmpty());
  restart();
  fault(25s, 35s).key = "k";
  EXPECT_THAT(failed_if_delivered(30s, 31s), IsEmpty());
}

TEST_F(Checks, ADeadLetterNeedsItsCountAFaultOnItsKeyAndEnoughTime) {
  const auto failed_if_given_up = [&](Instant t, const char* key, std::size_t count) {
    restart();
    spec.dead_lettered = count;
    fault(0s, never, {.fails_sends = true}).key = key;
    produce(0);
    deliver(0, t).dead_letter = true;
    return failed();
  };
  spec.routes[0].min_retry_time = 20s;
  EXPECT_THAT(failed_if_given_up(50s, "k", 1), IsEmpty());
  EXPECT_THAT(failed_if_given_up(50s, "k", 0), ElementsAre("give-up"));
  EXPECT_THAT(failed_if_given_up(50s, "other", 1), ElementsAre("give-up"));
  EXPECT_THAT(failed_if_given_up(50s - 1us, "k", 1), ElementsAre("give-up"));
}

TEST_F(Checks, ADropNeedsACauseAndARecordThatShouldBeGivenUpIsNotHeld) {
  spec.routes[0].gives_up = true;
  produce(0);
  add(Dropped{31s, RecordId{0}, "r"});
  EXPECT_THAT(failed(), ElementsAre("give-up"));
  fault(0s, never, {.fails_sends = true, .refuses_permanently = true});
  EXPECT_THAT(failed(), IsEmpty());
  produce(1);
  EXPECT_THAT(failed(), ElementsAre("loss"));
}

TEST_F(Checks, AHandlerHasOneRecordOfAKeyAtATime) {
  for (const Instant started : {30'005ms, 30'004ms}) {
    restart();
    produce(0);
    produce(1);
    deliver(0, 30'005ms).started = 30s;
    deliver(1, 30'010ms).started = started;
    EXPECT_EQ(failed().empty(), started == 30'005ms);
  }
  EXPECT_THAT(example(), HasSubstr("at once"));
}

TEST_F(Checks, AnOrderedProducerIsHeldToItsCallsAndSoIsTheRoute) {
  const auto failed_if = [&](std::uint64_t first_appended, Instant first_delivered) {
    restart();
    produce(0, 20s, "k", 0).send_order = {RecordId{0}, first_appended};
    produce(1, 20s, "k", 1).send_order = {RecordId{0}, 5};
    deliver(0, first_delivered);
    deliver(1, 30'005ms);
    return failed();
  };
  EXPECT_THAT(failed_if(4, 30s), IsEmpty());
  EXPECT_THAT(failed_if(6, 30s), ElementsAre("order"));
  EXPECT_THAT(failed_if(4, 30'010ms), ElementsAre("order"));
}

TEST_F(Checks, BufferedIsBoundOnlyWhenStated) {
  add(BufferPeak{60s, 1, 1001, 30s});
  EXPECT_THAT(failed(), IsEmpty());
  spec.buffered = 1000;
  EXPECT_THAT(failed(), ElementsAre("buffered"));
}

TEST_F(Checks, AnInstanceMayNotGiveUp) {
  add(InstanceChanged{30s, 1, State::stopped});
  EXPECT_THAT(failed(), IsEmpty());
  add(InstanceChanged{40s, 2, State::failed, "stopped on an error"});
  EXPECT_THAT(failed(), ElementsAre("exit"));
}

TEST_F(Checks, TheTallyCountsDistinctRecordsAndThoseThatNeededAWindow) {
  fault(29s, 29s);
  for (int id = 0; id < 100; ++id) {
    produce(id);
    deliver(id, 30s + (id * 1ms));
  }
  deliver(0, 40s);
  const RunStats result = compute_stats(evidence());
  EXPECT_EQ(std::tuple(result.produced, result.delivered, result.duplicates, result.excused),
            std::tuple(100, 100, 1, 79));
  EXPECT_EQ(std::tuple(result.late_p50, result.late_p99, result.late_max), std::tuple(49ms, 98ms, 99ms));
}

TEST(History, LinesAreJsonWhateverTheKey) {
  Produced record{10'006'100us, RecordId{17}, "t", 3, 10, 0, "key-17", 10s, 10s};
  EXPECT_EQ(to_json(record),
            R"({"t":10006100,"type":"produced","id":17,"topic":"t","partition":3,"partitions":10,"offset":0,)"
            R"("key":"key-17","sent":10000000,"timestamp":10000000})");
  for (const auto& [key, json] : {std::pair<std::optional<std::string>, const char*>{std::nullopt, "null"},
                                  {"\"\n键", R"("\"\n键")"},
                                  {"\xFF", R"("\u00ff")"}}) {
    record.key = key;
    EXPECT_THAT(to_json(record), HasSubstr(std::string{R"("key":)"} + json + ","));
  }
  EXPECT_EQ(to_json(Fault{1s, "sink-fail", never}),
            R"({"t":1000000,"type":"fault","kind":"sink-fail","until":null})");
}

}  // namespace
}  // namespace tarry::props
