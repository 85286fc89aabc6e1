#include "sim/recorder/slow_answers.hpp"

#include <gtest/gtest.h>

namespace tarry::sim {
namespace {

using namespace std::chrono_literals;

TEST(SlowAnswers, AnAnswerIsSlowIfItTakesATenthOfTheBoundLongerThanTheFastest) {
  SlowAnswers answers{3s};
  EXPECT_FALSE(answers.observe(0s, 10ms));
  EXPECT_FALSE(answers.observe(1s, 1309ms));
  const props::NetworkSlow slow = answers.observe(2s, 2310ms).value_or(props::NetworkSlow{});
  EXPECT_EQ(slow.t, 2s);
  EXPECT_EQ(slow.until, 2310ms);
}

TEST(SlowAnswers, AClusterThatIsAlwaysSlowExcusesNothing) {
  SlowAnswers answers{1s};
  EXPECT_FALSE(answers.observe(0s, 900ms));
  EXPECT_FALSE(answers.observe(1s, 1950ms));
}

TEST(SlowAnswers, ATightBoundDoesNotMakeJitterAnExcuse) {
  SlowAnswers answers{10ms};
  EXPECT_FALSE(answers.observe(0s, 1ms));
  EXPECT_FALSE(answers.observe(1s, 1050ms));
}

}  // namespace
}  // namespace tarry::sim
