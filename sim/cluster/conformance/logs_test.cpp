// Conformance tests for producing and fetching. test_cluster.hpp explains how they work.

#include "sim/cluster/conformance/conformance.hpp"

namespace tarry::sim {
namespace {

constexpr ProducerId some_producer{4242, 0};

std::vector<std::int64_t> offsets_in(const Fetch::Result& result) {
  std::vector<std::int64_t> offsets;
  for (const Batch& batch : batches_in(result))
    std::ranges::transform(batch.records(), std::back_inserter(offsets), &Record::offset);
  return offsets;
}

CONFORMANCE_TEST(ABatchThatIsSentAgainIsWrittenOnce) {
  client.create_topic();
  for (const int sequence : {0, 1, 1, 0, 2})
    EXPECT_EQ(client.produce({.producer = some_producer, .sequence = sequence}).base_offset, sequence);
}

CONFORMANCE_TEST(ABatchCannotOvertakeOrComeFromAnOldEpoch) {
  client.create_topic();
  client.produce({.producer = some_producer});
  EXPECT_EQ(client.produce({.producer = some_producer, .sequence = 2}).error,
            Error::out_of_order_sequence_number);
  EXPECT_EQ(client.produce({.producer = {some_producer.id, 1}}).error, Error::none);
  EXPECT_EQ(client.produce({.producer = some_producer, .sequence = 1}).error, Error::invalid_producer_epoch);
}

CONFORMANCE_TEST(ANewProducersSecondBatchCanOvertakeItsFirst) {
  client.create_topic();
  client.produce({});
  EXPECT_EQ(client.produce({.producer = some_producer, .sequence = 1}).error, Error::none);
  EXPECT_EQ(client.produce({.producer = some_producer, .sequence = 0}).error,
            Error::out_of_order_sequence_number);
}

CONFORMANCE_TEST(OneProduceWritesToSeveralPartitionsAndEachHasItsOwnResult) {
  client.create_topic(2);
  Produce request = client.make_produce({});
  auto& partitions = request.topics[0].partitions;
  partitions.push_back({1, partitions[0].batches});
  partitions.push_back({2, partitions[0].batches});
  auto results = client.ask(client.leader(0), request).topics.at(0).partitions;
  std::ranges::sort(results, {}, &Produce::Result::index);
  EXPECT_EQ(results.at(0).base_offset, 0);
  EXPECT_EQ(results.at(1).error, Error::not_leader_or_follower);
  EXPECT_EQ(results.at(2).error, Error::unknown_topic_or_partition);
}

CONFORMANCE_TEST(AProduceWithoutAcksGetsNoResponse) {
  client.create_topic();
  Produce request = client.make_produce({});
  request.acks = 0;
  const auto pending = client.begin(client.leader(), request);
  await("the record", [&] { return client.fetch().high_watermark == 1; });
  EXPECT_FALSE(pending.is_answered());
}

CONFORMANCE_TEST(ABatchWithAWrongChecksumIsRefused) {
  client.create_topic();
  Produce request = client.make_produce({});
  *std::next(request.topics[0].partitions[0].batches.bytes.rbegin()) = 'y';
  EXPECT_EQ(client.ask(client.leader(), request).topics.at(0).partitions.at(0).error, Error::corrupt_message);
}

CONFORMANCE_TEST(ABatchOverTheTopicsLimitIsRefused) {
  client.create_topic(1, {{"max.message.bytes", "1000"}});
  constexpr std::size_t overhead = 71;
  EXPECT_EQ(client.produce({.value_bytes = 1000 - overhead}).error, Error::none);
  EXPECT_EQ(client.produce({.value_bytes = 1001 - overhead}).error, Error::message_too_large);
}

CONFORMANCE_TEST(AFetchWaitsForItsMinimumOfBytes) {
  client.create_topic();
  Fetch request = client.make_fetch({});
  request.max_wait = 30s;
  request.min_bytes = 1500;
  const auto pending = client.begin(client.leader(), request);
  client.produce({.value_bytes = 1000});
  sleep_for(500ms);
  EXPECT_FALSE(pending.is_answered());
  client.produce({.value_bytes = 1000});
  EXPECT_LT(time_of([&] {
              EXPECT_THAT(offsets_in(pending.get().topics.at(0).partitions.at(0)), ElementsAre(0, 1));
            }),
            20s);

  request.max_wait = 300ms;
  request.min_bytes = 5000;
  EXPECT_GE(time_of([&] { client.ask(client.leader(), request); }), 290ms);
}

CONFORMANCE_TEST(AFetchCarriesAsManyBatchesAsFitButAtLeastOne) {
  client.create_topic();
  for (int i = 0; i < 5; ++i) client.produce({.value_bytes = 1000});
  EXPECT_THAT(offsets_in(client.fetch({.max_bytes = 10})), ElementsAre(0));
  EXPECT_THAT(offsets_in(client.fetch({.offset = 1, .max_bytes = 3500})), ElementsAre(1, 2, 3));
  EXPECT_THAT(offsets_in(client.fetch({.offset = 5})), IsEmpty());
  EXPECT_EQ(client.fetch({.offset = 6}).error, Error::offset_out_of_range);
}

CONFORMANCE_TEST(APartitionKeepsMoreThanTheMockWould) {
  client.create_topic(1, {{"max.message.bytes", "7000000"}});
  for (const std::size_t bytes : {1'000'000U, 6'000'000U, 1'000'000U}) client.produce({.value_bytes = bytes});
  for (int i = 0; i < 100; ++i) client.produce({});
  EXPECT_EQ(offsets_in(client.fetch()).size(), 103);
}

CONFORMANCE_TEST(OffsetsAreFoundByTime) {
  client.create_topic();
  const std::int64_t start = now_ms();
  for (const int later : {0, 50, 20}) client.produce({.keys = {"a", "b"}, .timestamp = start + later});
  const auto at = [&](std::int64_t timestamp) { return client.list_offset({0, timestamp}).offset; };
  EXPECT_THAT(
      (std::vector{at(1), at(start + 1), at(start + 21), at(start + 52), at(ListOffsets::max_timestamp)}),
      ElementsAre(0, 1, 2, -1, 3));
}

CONFORMANCE_TEST(ATopicCanGiveRecordsTheBrokersTime) {
  client.create_topic(1, {{"message.timestamp.type", "LogAppendTime"}});
  const std::int64_t before = now_ms();
  const std::int64_t appended =
      client.produce({.keys = {"a", "b"}, .timestamp = before - 5000}).log_append_time;
  EXPECT_GE(appended, before);
  const Fetch::Result fetched = client.fetch();
  const Batch batch = batches_in(fetched).at(0);
  EXPECT_TRUE(batch.has_valid_checksum());
  EXPECT_EQ(epoch_milliseconds(batch.records().at(1).timestamp), appended);
}

CONFORMANCE_TEST(RetentionDeletesOldSegmentsAndEvenTheLast) {
  client.create_topic(1, {{"retention.ms", "8000"}, {"segment.ms", "1000"}});
  client.produce({.timestamp = now_ms() - 60'000});
  client.produce({});
  const auto log_start = [&] { return client.list_offset({0, ListOffsets::earliest}).offset; };
  await("retention", [&] { return log_start() > 0; });
  EXPECT_EQ(log_start(), 1);
  EXPECT_EQ(client.fetch().error, Error::offset_out_of_range);
  await("retention", [&] { return log_start() == 2; });
  EXPECT_EQ(client.produce({}).base_offset, 2);
}

CONFORMANCE_TEST(CompactionKeepsEachKeysLastRecordAtItsOffsetAndLeavesTheLastSegment) {
  client.create_topic(1, {{"cleanup.policy", "compact"}, {"segment.ms", "1000"}});
  EXPECT_EQ(client.produce({.keys = {std::nullopt}}).error, Error::invalid_record);
  const std::int64_t start = now_ms() - 60'000;
  client.produce({.keys = {"a", "b"}, .timestamp = start});
  client.produce({.keys = {"c", "a", "c"}, .timestamp = start});
  client.produce({.keys = {"a", "a"}});
  await("compaction", [&] { return offsets_in(client.fetch()).at(0) > 0; });
  // Kafka reads only one segment for a Fetch.
  EXPECT_THAT(offsets_in(client.fetch()), testing::AnyOf(ElementsAre(1, 3, 4), ElementsAre(1, 3, 4, 5, 6)));
  EXPECT_THAT(offsets_in(client.fetch({.offset = 5})), ElementsAre(5, 6));
}

CONFORMANCE_TEST(RecordsCanBeDeletedOnRequest) {
  client.create_topic();
  client.produce({.keys = {"a", "b", "c"}});
  const auto delete_before = [&](std::int64_t offset) {
    return client.ask(client.leader(), DeleteRecords{{{client.name, {{0, offset}}}}})
        .topics.at(0)
        .partitions.at(0);
  };
  EXPECT_EQ(delete_before(4).error, Error::offset_out_of_range);
  EXPECT_EQ(delete_before(2).log_start, 2);
  EXPECT_EQ(client.fetch({.offset = 1}).error, Error::offset_out_of_range);
}

}  // namespace
}  // namespace tarry::sim
