#include "engine/core/dispatch/work_limit.hpp"

#include <gtest/gtest.h>

namespace tarry::core {
namespace {

TEST(WorkLimit, TimeoutsTakeItDownToOne) {
  WorkLimit limit{256, 1000};
  limit.on_commit_result(200, false, 0.9);
  EXPECT_EQ(limit.value(), 100);
  limit.on_commit_result(100, false, 0.375);
  EXPECT_EQ(limit.value(), 25);
  for (int timeouts = 0; timeouts < 2; ++timeouts) limit.on_commit_result(limit.value(), false, 0);
  EXPECT_EQ(limit.value(), 1);
}

TEST(WorkLimit, OtherFailuresLeaveItAModestSize) {
  WorkLimit limit{256, 1000};
  for (int failures = 0; failures < 10; ++failures) limit.on_commit_result(2, false, 1);
  EXPECT_EQ(limit.value(), 256);
}

TEST(WorkLimit, GrowsBackByThePaceOfTheLastTransactionButAtMostDoubles) {
  WorkLimit limit{256, 1000};
  limit.on_commit_result(1, false, 0);
  limit.on_commit_result(1, true, 1);
  EXPECT_EQ(limit.value(), 2);
  limit.on_commit_result(2, true, 30);
  EXPECT_EQ(limit.value(), 4);
  limit.on_commit_result(4, true, 2.25);
  EXPECT_EQ(limit.value(), 6);
  for (int commits = 0; commits < 8; ++commits) limit.on_commit_result(limit.value(), true, 500);
  EXPECT_FALSE(limit.is_reduced());
}

}  // namespace
}  // namespace tarry::core
