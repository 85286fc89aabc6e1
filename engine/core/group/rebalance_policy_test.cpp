#include "engine/core/group/rebalance_policy.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace tarry::core {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Optional;
using enum RebalanceProtocol;
using Partitions = RebalancePolicy::Partitions;

constexpr PartitionId first{0};
constexpr PartitionId second{1};

class RebalancePolicyTest : public testing::Test {
 protected:
  void own(const Partitions& partitions) {
    ASSERT_THAT(policy.on_assign(partitions, cooperative), IsEmpty());
    ASSERT_TRUE(policy.accept(cooperative, false));
    for (const PartitionId id : partitions) policy.take({{id, std::nullopt}});
  }
  std::optional<Partitions> to_read_at(Duration time) { return policy.partitions_to_read(SteadyTime{time}); }
  bool read_heartbeat_at(Duration time, std::int64_t heartbeat) {
    return policy.on_read({{first, Checkpoint{.offset = {}, .drain_heartbeat = heartbeat}}},
                          SteadyTime{time});
  }

  RebalancePolicy policy{4s};
};

TEST_F(RebalancePolicyTest, AddsUpCooperativeAssignmentsThatAreStillPending) {
  EXPECT_THAT(policy.on_assign({first}, cooperative), IsEmpty());
  EXPECT_THAT(policy.on_assign({second}, cooperative), IsEmpty());
  EXPECT_THAT(to_read_at(0s), Optional(ElementsAre(second, first)));
}

TEST_F(RebalancePolicyTest, ARevokingPartitionThatIsAssignedAgainHasNoOtherOwner) {
  own({first, second});
  policy.begin_revocation(Partitions{first, second});
  EXPECT_THAT(policy.on_assign({second}, cooperative), IsEmpty());
  EXPECT_THAT(policy.revoking_and_not_pending(), ElementsAre(first));
}

TEST_F(RebalancePolicyTest, GoesOnReadingTheCheckpointsThatWereHiddenUntilTheirPartitionsAreRevoked) {
  EXPECT_THAT(policy.on_assign({first, second}, cooperative), IsEmpty());
  ASSERT_TRUE(policy.accept(cooperative, false));
  policy.take({{first, std::nullopt}});
  EXPECT_THAT(to_read_at(0s), Optional(ElementsAre(second)));
  EXPECT_THAT(policy.begin_revocation(Partitions{second}), ElementsAre(second));
  policy.end_revocation();
  EXPECT_EQ(to_read_at(0s), std::nullopt);
}

TEST_F(RebalancePolicyTest, ReplacesAPendingEagerAssignment) {
  EXPECT_THAT(policy.on_assign({first}, eager), IsEmpty());
  EXPECT_THAT(policy.on_assign({second}, eager), IsEmpty());
  EXPECT_THAT(to_read_at(0s), Optional(ElementsAre(second)));
}

TEST_F(RebalancePolicyTest, RevokesWhatItOwnsBeforeItAcceptsAnEagerAssignment) {
  own({first});
  const Partitions replaced = policy.on_assign({second}, eager);
  EXPECT_THAT(policy.begin_revocation(replaced), ElementsAre(first));
  EXPECT_EQ(to_read_at(0s), std::nullopt);
  EXPECT_THAT(policy.end_revocation(), Optional(ElementsAre(first)));
  EXPECT_THAT(to_read_at(0s), Optional(ElementsAre(second)));
}

TEST_F(RebalancePolicyTest, NeverAcceptsAPartitionThatWasRevokedWhilePending) {
  EXPECT_THAT(policy.on_assign({first, second}, cooperative), IsEmpty());
  policy.remove_from_pending(Partitions{first});
  EXPECT_THAT(policy.begin_revocation(Partitions{first}), IsEmpty());
  policy.end_revocation();
  EXPECT_THAT(to_read_at(0s), Optional(ElementsAre(second)));
  policy.remove_from_pending(Partitions{second});
  EXPECT_EQ(to_read_at(0s), std::nullopt);
}

TEST_F(RebalancePolicyTest, MergesRevokesThatOverlapIntoOneRevocation) {
  own({first, second});
  policy.begin_revocation(Partitions{second});
  EXPECT_THAT(policy.begin_revocation(Partitions{first, second}), ElementsAre(second, first));
  EXPECT_THAT(policy.end_revocation(), Optional(ElementsAre(second, first)));
  EXPECT_EQ(policy.end_revocation(), std::nullopt);
}

TEST_F(RebalancePolicyTest, HasOneReadInFlightAndDiscardsItIfTheAssignmentChanges) {
  EXPECT_THAT(policy.on_assign({first}, cooperative), IsEmpty());
  policy.begin_read();
  policy.remove_from_pending(Partitions{first});
  EXPECT_THAT(policy.on_assign({first}, cooperative), IsEmpty());
  EXPECT_EQ(to_read_at(0s), std::nullopt);
  EXPECT_FALSE(policy.end_read());
  EXPECT_THAT(to_read_at(0s), Optional(ElementsAre(first)));
  policy.begin_read();
  EXPECT_TRUE(policy.end_read());
}

TEST_F(RebalancePolicyTest, WaitsBeforeItReadsAgainAfterAFailure) {
  EXPECT_THAT(policy.on_assign({first}, eager), IsEmpty());
  policy.on_read_failed(SteadyTime{1s});
  EXPECT_EQ(to_read_at(5s - 1us), std::nullopt);
  EXPECT_THAT(to_read_at(5s), Optional(ElementsAre(first)));
}

TEST_F(RebalancePolicyTest, WaitsForThePreviousOwnerWhileItsDrainHeartbeatChanges) {
  for (int heartbeat = 1; heartbeat < 100; ++heartbeat)
    EXPECT_FALSE(read_heartbeat_at(heartbeat * 1s, heartbeat));
  EXPECT_TRUE(read_heartbeat_at(99100ms, 0));
}

TEST_F(RebalancePolicyTest, StopsWaitingForAPreviousOwnerThatHasBeenSilentForThreeHeartbeats) {
  EXPECT_FALSE(read_heartbeat_at(10s, 7));
  EXPECT_FALSE(read_heartbeat_at(13s - 1us, 7));
  EXPECT_TRUE(read_heartbeat_at(13s, 7));
}

TEST_F(RebalancePolicyTest, GivesUpWhatItOwnsOnlyByAnEagerJoinAndOnlyOnce) {
  EXPECT_THAT(policy.on_assign({first}, eager), IsEmpty());
  EXPECT_TRUE(policy.accept(eager, false));
  EXPECT_THAT(policy.given_up_by_join(cooperative), IsEmpty());
  EXPECT_THAT(policy.begin_revocation(policy.given_up_by_join(eager)), ElementsAre(first));
  EXPECT_THAT(policy.given_up_by_join(eager), IsEmpty());
}

TEST_F(RebalancePolicyTest, DiscardsAnEagerAssignmentThatANewJoinHasOutdated) {
  EXPECT_THAT(policy.on_assign({first}, eager), IsEmpty());
  EXPECT_FALSE(policy.accept(eager, true));
  EXPECT_EQ(to_read_at(0s), std::nullopt);
  EXPECT_THAT(policy.begin_revocation(Partitions{first}), IsEmpty());
}

TEST_F(RebalancePolicyTest, KeepsACooperativeAssignmentThroughANewJoin) {
  EXPECT_THAT(policy.on_assign({first}, cooperative), IsEmpty());
  EXPECT_TRUE(policy.accept(cooperative, true));
}

TEST_F(RebalancePolicyTest, AnswersAtOnceWithNoPartitionsWhenItIsStopping) {
  EXPECT_THAT(policy.on_assign({first}, eager), IsEmpty());
  policy.on_read_failed(SteadyTime{});
  policy.decline_assignments();
  EXPECT_THAT(to_read_at(0s), Optional(IsEmpty()));
}

}  // namespace
}  // namespace tarry::core
