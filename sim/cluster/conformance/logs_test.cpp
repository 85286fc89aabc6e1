// Conformance tests for topics, producing and fetching. test_cluster.hpp explains how they work.

#include <gmock/gmock.h>

#include <algorithm>

#include "sim/cluster/conformance/raw_client.hpp"

namespace tarry::sim {
namespace {

using namespace std::chrono_literals;
using protocol::Error;
using Numbers = std::vector<std::int64_t>;

TEST(Conformance, ATopicGrows) {
  const auto sizes = [](TestCluster& cluster) {
    RawClient client = RawClient::at_leader(cluster);
    const std::int64_t before = std::ssize(client.leaders());
    cluster.grow(2);
    eventually([&] { return client.leaders().size() > 1; });
    return Numbers{before, std::ssize(client.leaders())};
  };
  expect_like_kafka(BrokerFeature::topic_expansion, sizes, {1, 2});
}

TEST(Conformance, ABatchWhoseAnswerWasLostIsWrittenOnce) {
  const auto offsets = [](TestCluster& cluster) {
    RawClient::at_leader(cluster).produce({.sequence = 0});
    RawClient unanswered = RawClient::at_leader(cluster);
    unanswered.begin_produce({.sequence = 1});
    cluster.wait_for_delivery();
    RawClient client = RawClient::at_leader(cluster);
    return Numbers{client.produce({.sequence = 1}).base_offset, client.produce({.sequence = 0}).base_offset,
                   client.produce({.sequence = 2}).base_offset};
  };
  expect_like_kafka(BrokerFeature::producer_sequences, offsets, {1, 0, 2});
}

TEST(Conformance, ABatchCannotOvertakeOrComeFromAnOldEpoch) {
  const auto errors = [](TestCluster& cluster) {
    RawClient client = RawClient::at_leader(cluster);
    client.produce({.sequence = 0});
    return std::vector{client.produce({.sequence = 2}).error, client.produce({.producer = {42, 1}}).error,
                       client.produce({.sequence = 1}).error};
  };
  expect_like_kafka(BrokerFeature::producer_sequences, errors,
                    {Error::out_of_order_sequence, Error::none, Error::invalid_producer_epoch});
}

TEST(Conformance, ANewProducersSecondBatchCanOvertakeItsFirst) {
  const auto errors = [](TestCluster& cluster) {
    RawClient client = RawClient::at_leader(cluster);
    return std::vector{client.produce({.sequence = 1}).error, client.produce({.sequence = 0}).error};
  };
  expect_like_kafka(BrokerFeature::producer_sequences, errors, {Error::none, Error::out_of_order_sequence});
}

TEST(Conformance, AWaitingFetchIsAnsweredWhenARecordArrives) {
  const auto is_answered_early = [](TestCluster& cluster) {
    RawClient consumer = RawClient::at_leader(cluster);
    consumer.begin_fetch(20s);
    const auto start = std::chrono::steady_clock::now();
    cluster.wait_for_delivery();
    RawClient::at_leader(cluster).produce({});
    return !consumer.end_fetch().batches.empty() && std::chrono::steady_clock::now() - start < 20s;
  };
  expect_like_kafka(BrokerFeature::long_poll, is_answered_early, true);
}

TEST(Conformance, AFetchCarriesAsManyBatchesAsFit) {
  const auto batches = [](TestCluster& cluster) {
    RawClient client = RawClient::at_leader(cluster);
    for (int sequence = 0; sequence < 5; ++sequence) client.produce({.sequence = sequence, .bytes = 1000});
    Numbers result;
    for (const int limit : {10, 3500, 1 << 20}) {
      client.begin_fetch(0ms, limit);
      result.push_back(std::ssize(batches_in(client.end_fetch().batches)));
    }
    return result;
  };
  expect_like_kafka(BrokerFeature::multi_batch_fetch, batches, {1, 3, 5});
}

TEST(Conformance, LeadersAndCoordinatorsLeaveABrokerThatIsDown) {
  const auto moved = [](TestCluster& cluster) {
    RawClient::at_coordinator(cluster);
    cluster.grow(3);  // So that every broker leads a partition.
    RawClient first{cluster, BrokerId{1}};
    const BrokerId down = first.coordinator();
    cluster.stop(down);
    RawClient other{cluster, down == BrokerId{1} ? BrokerId{2} : BrokerId{1}};
    const bool all_moved = eventually([&] {
      std::vector<BrokerId> roles = other.leaders();
      roles.push_back(other.coordinator());
      return std::ranges::all_of(roles,
                                 [&](BrokerId broker) { return broker > BrokerId{0} && broker != down; });
    });
    cluster.start(down);
    return all_moved;
  };
  expect_like_kafka(BrokerFeature::failover, moved, true);
}

// The remaining tests show where the simulator differs from Kafka. docs/architecture.md lists the
// differences.

TEST(Conformance, OnlyKafkaKeepsMoreThanFiveMebibytes) {
  const auto log_start = [](TestCluster& cluster) {
    RawClient client = RawClient::at_leader(cluster);
    for (int sequence = 0; sequence < 5; ++sequence)
      client.produce({.sequence = sequence, .bytes = 1'000'000});
    return client.produce({.sequence = 5, .bytes = 1'000'000}).log_start;
  };
  if (is_live()) {
    EXPECT_EQ(observe(log_start), 0);
    return;
  }
  EXPECT_THAT([&] { observe(log_start); },
              testing::ThrowsMessage<HarnessError>(testing::HasSubstr("more partitions")));
  EXPECT_EQ(observe_without(BrokerFeature::log_size_guard, log_start), 1);
}

TEST(Conformance, OnlyKafkaFindsAnOffsetByTime) {
  const auto found = [](TestCluster& cluster) {
    RawClient client = RawClient::at_leader(cluster);
    client.produce({});
    return client.offset_at(1) == 0;
  };
  EXPECT_EQ(observe(found), is_live());
}

}  // namespace
}  // namespace tarry::sim
