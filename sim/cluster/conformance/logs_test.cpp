#include <gmock/gmock.h>

#include <algorithm>

#include "sim/cluster/conformance/raw_client.hpp"

namespace tarry::sim {
namespace {

using namespace std::chrono_literals;
using protocol::Error;
using Numbers = std::vector<std::int64_t>;

TEST(Conformance, ATopicGrows) {
  const auto sizes = [](TestCluster& site) {
    RawClient client = RawClient::at_leader(site);
    const std::int64_t before = std::ssize(client.leaders());
    site.grow(2);
    eventually([&] { return client.leaders().size() > 1; });
    return Numbers{before, std::ssize(client.leaders())};
  };
  expect_like_kafka(BrokerFeature::topic_growth, sizes, {1, 2});
}

TEST(Conformance, ABatchWhoseAnswerWasLostIsWrittenOnce) {
  const auto offsets = [](TestCluster& site) {
    RawClient::at_leader(site).produce({.sequence = 0});
    RawClient unanswered = RawClient::at_leader(site);
    unanswered.begin_produce({.sequence = 1});
    site.wait_a_moment();
    RawClient client = RawClient::at_leader(site);
    return Numbers{client.produce({.sequence = 1}).base_offset, client.produce({.sequence = 0}).base_offset,
                   client.produce({.sequence = 2}).base_offset};
  };
  expect_like_kafka(BrokerFeature::producer_sequences, offsets, {1, 0, 2});
}

TEST(Conformance, ABatchCannotOvertakeOrComeFromAnOldEpoch) {
  const auto errors = [](TestCluster& site) {
    RawClient client = RawClient::at_leader(site);
    client.produce({.sequence = 0});
    return std::vector{client.produce({.sequence = 2}).error, client.produce({.producer = {42, 1}}).error,
                       client.produce({.sequence = 1}).error};
  };
  expect_like_kafka(BrokerFeature::producer_sequences, errors,
                    {Error::out_of_order_sequence, Error::none, Error::invalid_producer_epoch});
}

TEST(Conformance, ButAProducersSecondBatchCanOvertakeItsFirst) {
  const auto errors = [](TestCluster& site) {
    RawClient client = RawClient::at_leader(site);
    return std::vector{client.produce({.sequence = 1}).error, client.produce({.sequence = 0}).error};
  };
  expect_like_kafka(BrokerFeature::producer_sequences, errors, {Error::none, Error::out_of_order_sequence});
}

TEST(Conformance, AWaitingFetchIsAnsweredWhenARecordArrives) {
  const auto got_it = [](TestCluster& site) {
    RawClient consumer = RawClient::at_leader(site);
    consumer.begin_fetch(20s);
    const auto start = std::chrono::steady_clock::now();
    site.wait_a_moment();
    RawClient::at_leader(site).produce({});
    return !consumer.end_fetch().batches.empty() && std::chrono::steady_clock::now() - start < 20s;
  };
  expect_like_kafka(BrokerFeature::long_poll, got_it, true);
}

TEST(Conformance, AFetchCarriesAsManyBatchesAsFit) {
  const auto batches = [](TestCluster& site) {
    RawClient client = RawClient::at_leader(site);
    for (int sequence = 0; sequence < 5; ++sequence) client.produce({.sequence = sequence, .bytes = 1000});
    Numbers result;
    for (const int limit : {10, 3500, 1 << 20}) {
      client.begin_fetch(0ms, limit);
      result.push_back(std::ssize(batches_in(client.end_fetch().batches)));
    }
    return result;
  };
  expect_like_kafka(BrokerFeature::joined_batches, batches, {1, 3, 5});
}

TEST(Conformance, LeadersAndCoordinatorsLeaveABrokerThatIsDown) {
  const auto moved = [](TestCluster& site) {
    RawClient::at_coordinator(site);
    site.grow(3);  // So that every broker leads a partition.
    RawClient first{site, BrokerId{1}};
    const BrokerId down = first.coordinator();
    site.stop(down);
    RawClient other{site, down == BrokerId{1} ? BrokerId{2} : BrokerId{1}};
    const bool all_moved = eventually([&] {
      std::vector<BrokerId> roles = other.leaders();
      roles.push_back(other.coordinator());
      return std::ranges::all_of(roles,
                                 [&](BrokerId broker) { return broker > BrokerId{0} && broker != down; });
    });
    site.start(down);
    return all_moved;
  };
  expect_like_kafka(BrokerFeature::failover, moved, true);
}

// Where the simulator still differs: docs/architecture.md has the table.

TEST(Conformance, OnlyKafkaKeepsMoreThanFiveMebibytes) {
  const auto log_start = [](TestCluster& site) {
    RawClient client = RawClient::at_leader(site);
    for (int sequence = 0; sequence < 5; ++sequence)
      client.produce({.sequence = sequence, .bytes = 1'000'000});
    return client.produce({.sequence = 5, .bytes = 1'000'000}).log_start;
  };
  if (is_live()) {
    EXPECT_EQ(observed(log_start), 0);
    return;
  }
  EXPECT_THAT([&] { observed(log_start); },
              testing::ThrowsMessage<HarnessError>(testing::HasSubstr("more partitions")));
  EXPECT_EQ(without(BrokerFeature::log_guard, log_start), 1);
}

TEST(Conformance, OnlyKafkaFindsAnOffsetByTime) {
  const auto found = [](TestCluster& site) {
    RawClient client = RawClient::at_leader(site);
    client.produce({});
    return client.offset_at(1) == 0;
  };
  EXPECT_EQ(observed(found), is_live());
}

}  // namespace
}  // namespace tarry::sim
