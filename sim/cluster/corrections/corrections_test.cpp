// Each test makes one observation twice: with every correction, and on the mock without the one in question.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "sim/cluster/testing/raw_client.hpp"

namespace tarry::sim {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using wire::Error;

/// Runs `observe` against two brokers, the topic "t" (1 partition, growing to 3) and the group "g".
template <typename Observe>
auto on_cluster(std::set<Correction> without, Observe observe) {
  struct Nobody final : Witness {
  } nobody;
  Simulation simulation{Seed{1}};
  std::optional<Cluster> cluster;
  std::invoke_result_t<Observe, Cluster&> observation{};
  simulation.run([&] {
    cluster.emplace(ClusterPlan{2, {{"t", 1, 3}}, {"g"}, std::move(without)}, nobody);
    observation = observe(*cluster);
  });
  return observation;
}

auto corrected(auto observe) { return on_cluster({}, observe); }
auto without(Correction correction, auto observe) { return on_cluster({correction}, observe); }

RawClient at_leader(Cluster& cluster) { return {cluster, RawClient{cluster, BrokerId{1}}.leaders().at(0)}; }
RawClient at_coordinator(Cluster& cluster) {
  return {cluster, RawClient{cluster, BrokerId{1}}.coordinator()};
}

TEST(Corrections, ATopicGrows) {
  const auto sizes = [](Cluster& cluster) {
    RawClient client{cluster, BrokerId{1}};
    const std::size_t before = client.leaders().size();
    cluster.grow("t", 2);
    return std::vector{before, client.leaders().size()};
  };
  EXPECT_THAT(corrected(sizes), ElementsAre(1, 2));
  EXPECT_THAT(without(Correction::topic_growth, sizes), ElementsAre(3, 3));
}

TEST(Corrections, ARetriedBatchIsWrittenOnce) {
  const auto offsets = [](Cluster& cluster) {
    RawClient client = at_leader(cluster);
    std::vector<std::int64_t> result;
    for (const int sequence : {0, 1, 0, 2}) {
      result.push_back(client.produce({.sequence = sequence}).base_offset);
    }
    return result;
  };
  EXPECT_THAT(corrected(offsets), ElementsAre(0, 1, 0, 2));
  EXPECT_THAT(without(Correction::producer_sequences, offsets), ElementsAre(0, 1, 2, 3));
}

TEST(Corrections, ABatchCannotOvertakeOrComeFromAnOldEpoch) {
  const auto errors = [](Cluster& cluster) {
    RawClient client = at_leader(cluster);
    client.produce({.sequence = 0});
    return std::vector{client.produce({.sequence = 2}).error,
                       client.produce({.sequence = 0, .epoch = 1}).error,
                       client.produce({.sequence = 1}).error};
  };
  EXPECT_THAT(corrected(errors),
              ElementsAre(Error::out_of_order_sequence, Error::none, Error::invalid_producer_epoch));
  EXPECT_THAT(without(Correction::producer_sequences, errors), testing::Each(Error::none));
}

TEST(Corrections, AWaitingFetchIsAnsweredWhenARecordArrives) {
  const auto waited = [](Cluster& cluster) {
    RawClient consumer = at_leader(cluster);
    const Instant start = Simulation::current().now();
    consumer.begin_fetch(500ms, 1 << 20);
    Simulation::current().sleep_for(100ms);
    at_leader(cluster).produce({});
    const bool got_it = !consumer.end_fetch().empty();
    return std::pair{got_it, (Simulation::current().now() - start) / 100ms};
  };
  EXPECT_EQ(corrected(waited), std::pair(true, 1L));
  EXPECT_EQ(without(Correction::long_poll, waited), std::pair(false, 5L));
}

TEST(Corrections, AFetchCarriesAsManyBatchesAsFit) {
  const auto batches = [](Cluster& cluster) {
    RawClient client = at_leader(cluster);
    for (int sequence = 0; sequence < 5; ++sequence) client.produce({.sequence = sequence, .bytes = 1000});
    std::vector<std::size_t> result;
    for (const int limit : {10, 3500, 1 << 20}) {
      client.begin_fetch(0ms, limit);
      result.push_back(client.end_fetch().size() / 1000);
    }
    return result;
  };
  EXPECT_THAT(corrected(batches), ElementsAre(1, 3, 5));
  EXPECT_THAT(without(Correction::joined_batches, batches), ElementsAre(1, 1, 1));
}

TEST(Corrections, AFollowerThatSyncsAfterTheLeaderGetsItsAssignment) {
  const auto assignment = [](Cluster& cluster) {
    RawClient leader = at_coordinator(cluster);
    RawClient follower = at_coordinator(cluster);
    leader.begin_join();
    follower.begin_join();
    leader.end_join();
    follower.end_join();
    leader.sync({{leader.member, "first"}, {follower.member, "second"}});
    return follower.sync({});
  };
  EXPECT_EQ(corrected(assignment), "second");
  EXPECT_EQ(without(Correction::late_sync, assignment), "");
}

TEST(Corrections, ACommitIsStoredWhileTheGroupIsJoiningButNotFromAnOldGeneration) {
  const auto stored = [](Cluster& cluster) {
    RawClient owner = at_coordinator(cluster);
    owner.join_alone();
    owner.commit(5);
    at_coordinator(cluster).begin_join();
    owner.commit(6);
    const std::int64_t while_joining = owner.committed();
    --owner.generation;
    owner.commit(7);
    return std::vector{while_joining, owner.committed()};
  };
  EXPECT_THAT(corrected(stored), ElementsAre(6, 6));
  EXPECT_THAT(without(Correction::commits_while_joining, stored), ElementsAre(5, 5));
}

TEST(Corrections, ARebalanceWaitsForAMemberThatIsStillHandingOver) {
  const auto stored = [](Cluster& cluster) {
    RawClient slow = at_coordinator(cluster);
    slow.join_alone();
    RawClient newcomer = at_coordinator(cluster);
    newcomer.begin_join();
    for (int second = 0; second < 20; ++second) {
      slow.heartbeat();
      Simulation::current().sleep_for(1s);
    }
    slow.commit(7);
    return slow.committed();
  };
  EXPECT_EQ(corrected(stored), 7);
  EXPECT_EQ(without(Correction::slow_members, stored), -1);
}

TEST(Corrections, CommitMetadataIsLimited) {
  const auto stored = [](Cluster& cluster) {
    RawClient client = at_coordinator(cluster);
    client.join_alone();
    client.commit(1, std::string(4096, 'x'));
    client.commit(2, std::string(4097, 'x'));
    return client.committed();
  };
  EXPECT_EQ(corrected(stored), 1);
  EXPECT_EQ(without(Correction::metadata_limit, stored), 2);
}

TEST(Corrections, AnExpelledMemberIsToldSo) {
  const auto rejoin = [](Cluster& cluster) {
    RawClient zombie = at_coordinator(cluster);
    zombie.join_alone();
    Simulation::current().sleep_for(1min);
    zombie.begin_join();
    return zombie.end_join();
  };
  EXPECT_EQ(corrected(rejoin), Error::unknown_member_id);
  EXPECT_EQ(without(Correction::member_ids, rejoin), Error::none);
}

TEST(Corrections, AJoinOnANewConnectionReplacesTheOld) {
  const auto join_twice = [](Cluster& cluster) {
    RawClient old = at_coordinator(cluster);
    old.begin_join();
    RawClient fresh = at_coordinator(cluster);
    fresh.member = old.member;
    fresh.begin_join();
    return fresh.end_join() == Error::none && old.hung_up();
  };
  EXPECT_TRUE(corrected(join_twice));
  // Debian's build fails an assertion; conda-forge's has none, and leaves the old request waiting.
  EXPECT_DEATH(without(Correction::repeated_join, join_twice) ? std::exit(0) : std::abort(), "");
}

TEST(Corrections, LeadersAndCoordinatorsLeaveABrokerThatIsDown) {
  const auto still_there = [](Cluster& cluster) {
    cluster.stop_broker(BrokerId{2}, true);
    cluster.start_broker(BrokerId{2});
    cluster.stop_broker(BrokerId{1}, true);
    cluster.grow("t", 3);
    RawClient client{cluster, BrokerId{2}};
    std::vector<BrokerId> roles = client.leaders();
    roles.push_back(client.coordinator());
    return std::ranges::count(roles, BrokerId{1});
  };
  EXPECT_EQ(corrected(still_there), 0);
  EXPECT_GT(without(Correction::failover, still_there), 0);
}

TEST(Corrections, ANewCoordinatorRefusesCommitsForAMoment) {
  const auto stored = [](Cluster& cluster) {
    RawClient before = at_coordinator(cluster);
    before.join_alone();
    before.commit(5);
    const BrokerId old = before.coordinator();
    cluster.stop_broker(old, true);
    cluster.start_broker(old);
    RawClient after = at_coordinator(cluster);
    after.member = before.member;
    after.generation = before.generation;
    after.commit(6);
    const std::int64_t at_once = after.committed();
    Simulation::current().sleep_for(1s);
    after.commit(7);
    return std::vector{at_once, after.committed()};
  };
  EXPECT_THAT(corrected(stored), ElementsAre(5, 7));
  EXPECT_THAT(without(Correction::coordinator_load, stored), ElementsAre(6, 7));
}

TEST(Corrections, ATrimmedLogEndsTheRun) {
  const auto log_start = [](Cluster& cluster) {
    RawClient client = at_leader(cluster);
    for (int sequence = 0; sequence < 5; ++sequence) {
      client.produce({.sequence = sequence, .bytes = 1'000'000});
    }
    return client.produce({.sequence = 5, .bytes = 1'000'000}).log_start;
  };
  EXPECT_THAT([&] { corrected(log_start); },
              testing::ThrowsMessage<HarnessError>(testing::HasSubstr("more partitions")));
  EXPECT_EQ(without(Correction::log_guard, log_start), 1);
}

}  // namespace
}  // namespace tarry::sim
