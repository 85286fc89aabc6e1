#include <csignal>

#include "engine/testing/route_fixture.hpp"

namespace tarry::core {
namespace {

using AssertionsDeathTest = RouteFixture;

TEST_F(AssertionsDeathTest, ASecondResultForOneSendAborts) {
  send({0, 1});
  acknowledge(0);
  EXPECT_EXIT(acknowledge(0), testing::KilledBySignal(SIGABRT), "");
}

TEST_F(AssertionsDeathTest, AResultForACommitThatWasNeverStartedAborts) {
  EXPECT_EXIT(finish_commit(), testing::KilledBySignal(SIGABRT), "");
}

TEST_F(AssertionsDeathTest, ACommitThatGoesBackwardsAborts) {
  start({.dispatch = {.transactional = true}, .memory_budget = 1 << 20});
  fetch(0);
  EXPECT_THAT(at(0s), testing::ElementsAre("send 0", "commit 1"));
  requeue(0);
  // The sink says that the transaction was committed, and yet that its record was not sent.
  EXPECT_EXIT(finish_commit(), testing::KilledBySignal(SIGABRT), "");
}

}  // namespace
}  // namespace tarry::core
