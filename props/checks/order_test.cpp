#include "props/checks/checks_fixture.hpp"

namespace tarry::props {
namespace {

TEST_F(Checks, ReorderingWithinOneBatchIsReportedAsACycle) {
  for (const int id : {0, 1, 2}) produce(id);
  for (const int id : {2, 1, 0}) deliver(id);
  EXPECT_THAT(failed_checks(), ElementsAre("order"));
  EXPECT_EQ(find_violations(build_index())[0].count, 2);
  EXPECT_THAT(
      first_example(),
      HasSubstr(R"(record 0 (key "k", in/0/0) must precede record 2 (key "k", in/0/2), by way of record 1)"));
}

TEST_F(Checks, KeyOrderDoesNotRelateDifferentKeysOrNullKeys) {
  produce(0, 20s, "a");
  produce(1, 20s, std::nullopt);
  produce(2, 20s, std::nullopt);
  produce(3, 20s, "b");
  for (const int id : {3, 2, 1, 0}) deliver(id);
  EXPECT_THAT(failed_checks(), IsEmpty());
  order_by(Ordering::partition);
  EXPECT_THAT(failed_checks(), ElementsAre("order"));
}

TEST_F(Checks, PartitionOrderHoldsWithinEachTargetPartition) {
  order_by(Ordering::partition);
  produce(0);
  produce(1);
  deliver(1).partition = 5;
  deliver(0);
  EXPECT_THAT(failed_checks(), IsEmpty());
}

TEST_F(Checks, OrderIsSeenAcrossALostRecordAndIgnoresRepeats) {
  spec.duplicates = 1;
  for (const int id : {0, 1, 2}) produce(id);
  for (const int id : {0, 2, 0}) deliver(id);
  EXPECT_THAT(failed_checks(), ElementsAre("loss"));
  clear_history();
  for (const int id : {0, 1, 2}) produce(id);
  for (const int id : {2, 0}) deliver(id);
  EXPECT_THAT(failed_checks(), ElementsAre("loss", "order"));
}

TEST_F(Checks, KeyOrderHoldsAcrossPartitionsUnlessConcurrentOrStale) {
  spec.late = 1h;
  const auto swapped = [&](Instant second_sent, int second_knew) {
    clear_history();
    produce(0, 20s, "k", 1);
    Produced& second = produce(1, 21s, "k", 0);
    second.sent = second_sent;
    second.partitions = second_knew;
    deliver(1, 31s);
    deliver(0, 32s);
    return failed_checks();
  };
  EXPECT_THAT(swapped(20s + 1us, 6), ElementsAre("order"));
  EXPECT_THAT(swapped(20s + 1us, 4), ElementsAre("order"));
  EXPECT_THAT(swapped(20s, 6), IsEmpty());
  EXPECT_THAT(swapped(20s + 1us, 2), IsEmpty());
}

// With an edge for each pair of records, the graph would have ten billion edges.
TEST_F(Checks, OrderScalesToManyRecordsOfOneKeyAcrossPartitions) {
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

TEST_F(Checks, ARefusedBatchMayBeOvertakenOnlyInATargetThatWasJustMadeAnew) {
  const auto breaks_order = [&](Instant refused, Instant overtaken, RecordId id = RecordId{0}) {
    clear_history();
    produce(0);
    produce(1);
    add(TopicDeleted{50s, 50s, "out"});
    add(BatchOvertaken{overtaken, refused, "out", {id}});
    deliver(1, overtaken);
    deliver(0, overtaken + 1ms);
    return std::ranges::count(failed_checks(), "order") > 0;
  };
  EXPECT_FALSE(breaks_order(49s, 51s));
  EXPECT_TRUE(breaks_order(49s, 51s, RecordId{7}));
  EXPECT_TRUE(breaks_order(45s, 49s));
  EXPECT_FALSE(breaks_order(55s, 57s));
  EXPECT_TRUE(breaks_order(56s, 57s));
}

TEST_F(Checks, AHandlerHasOneRecordOfAKeyAtATime) {
  for (const Instant started : {30'005ms, 30'004ms}) {
    clear_history();
    produce(0);
    produce(1);
    deliver(0, 30'005ms).started = 30s;
    deliver(1, 30'010ms).started = started;
    EXPECT_EQ(failed_checks().empty(), started == 30'005ms);
  }
  EXPECT_THAT(first_example(), HasSubstr("at once"));
}

TEST_F(Checks, AnOrderedProducerAndTheRouteMustBothKeepTheOrderOfCalls) {
  const auto failed_if = [&](std::uint64_t first_appended, Instant first_delivered) {
    clear_history();
    produce(0, 20s, "k", 0).send_order = {RecordId{0}, first_appended};
    produce(1, 20s, "k", 1).send_order = {RecordId{0}, 5};
    deliver(0, first_delivered);
    deliver(1, 30'005ms);
    return failed_checks();
  };
  EXPECT_THAT(failed_if(4, 30s), IsEmpty());
  EXPECT_THAT(failed_if(6, 30s), ElementsAre("order"));
  EXPECT_THAT(failed_if(4, 30'010ms), ElementsAre("order"));
}

}  // namespace
}  // namespace tarry::props
