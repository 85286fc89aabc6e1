#include "sim/cluster/groups/assignors.hpp"

#include <gmock/gmock.h>

namespace tarry::sim {
namespace {

using testing::ElementsAre;
using testing::IsSubsetOf;
using testing::SizeIs;

constexpr protocol::Uuid orders{0, 1};
constexpr protocol::Uuid refunds{0, 2};

TEST(UniformAssignor, MovesOnlyWhatANewMemberNeeds) {
  const TargetAssignment before = assign_uniform({{orders, {7, {"a", "b"}}}}, {});
  TargetAssignment after = assign_uniform({{orders, {7, {"a", "b", "c"}}}}, before);
  EXPECT_THAT(after["a"], IsSubsetOf(before.at("a")));
  EXPECT_THAT(after["b"], IsSubsetOf(before.at("b")));
  EXPECT_THAT(after["c"], SizeIs(2));
  EXPECT_EQ(after["a"].size() + after["b"].size(), 5);
}

TEST(UniformAssignor, BalancesMembersThatReadDifferentTopics) {
  TargetAssignment target = assign_uniform({{orders, {2, {"a", "b"}}}, {refunds, {2, {"a"}}}}, {});
  EXPECT_THAT(target["a"], ElementsAre(PartitionById{refunds, 0}, PartitionById{refunds, 1}));
  EXPECT_THAT(target["b"], SizeIs(2));
}

TEST(RangeAssignor, DividesTopicsOfOneSizeAlike) {
  TargetAssignment target = assign_range({{orders, {3, {"a", "b"}}}, {refunds, {3, {"a", "b"}}}});
  EXPECT_THAT(target["a"], SizeIs(4));
  EXPECT_THAT(target["b"], ElementsAre(PartitionById{orders, 2}, PartitionById{refunds, 2}));
}

}  // namespace
}  // namespace tarry::sim
