// Nodes with the live driver. Small shell commands stand in for the `tarry` program.

#include "sim/subjects/nodes.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <thread>

#include "sim/base/memory_file.hpp"
#include "sim/subjects/live_driver.hpp"

namespace tarry::sim {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using State = Nodes::State;

constexpr const char* stops_when_asked = "trap 'exit 0' TERM; echo ready; while :; do sleep 0.01; done";

/// One instance that runs a shell script.
struct LiveInstance {
  explicit LiveInstance(const char* script)
      : driver{[script](int /*instance*/) { return std::vector<std::string>{"sh", "-c", script}; },
               log.descriptor()} {
    nodes.add();
  }

  void poll_until(const std::function<bool()>& done) {
    for (int i = 0; i < 6000 && !done(); ++i) {
      std::this_thread::sleep_for(10ms);
      driver.poll();
    }
  }
  void await_ready() {
    poll_until([this] { return !log.text().empty(); });
  }
  void await_changes(std::size_t count) {
    poll_until([&] { return states.size() >= count; });
  }

  MemoryFile log;
  LiveDriver driver;
  std::vector<State> states;
  std::string last_detail;
  Nodes nodes{driver, [this](int /*instance*/, State state, std::string detail) {
                states.push_back(state);
                last_detail = std::move(detail);
              }};
};

TEST(LiveNodes, ReportsAProcessThatAbortsAsFailedAndKeepsItDown) {
  LiveInstance live{"ulimit -c 0; kill -ABRT $$"};
  live.await_changes(2);
  EXPECT_EQ(live.last_detail, "ended with the exit code 134");
  EXPECT_FALSE(live.nodes.kill(1));
  live.nodes.allow_restart(1);
  EXPECT_THAT(live.states, ElementsAre(State::started, State::failed));
}

TEST(LiveNodes, ReportsACleanExitThatNobodyAskedForAsFailed) {
  LiveInstance live{"exit 0"};
  live.await_changes(2);
  EXPECT_THAT(live.states, ElementsAre(State::started, State::failed));
}

TEST(LiveNodes, ExcusesAFailureOnlyIfItWasForced) {
  LiveInstance live{"exit 1"};
  live.nodes.excuse_failure_if(1, [] { return false; });
  live.await_changes(2);
  EXPECT_THAT(live.states, ElementsAre(State::started, State::failed));
}

TEST(LiveNodes, ExcusesOnlyTheProcessThatWasForcedToFail) {
  LiveInstance live{"exit 1"};
  live.nodes.excuse_failure_if(1, [] { return true; });
  live.await_changes(4);
  EXPECT_THAT(live.states, ElementsAre(State::started, State::killed, State::started, State::failed));
}

TEST(LiveNodes, RestartsAnInstanceOnlyWhenEveryKillIsUndone) {
  LiveInstance live{stops_when_asked};
  EXPECT_TRUE(live.nodes.kill(1));
  EXPECT_FALSE(live.nodes.kill(1));
  live.nodes.allow_restart(1);
  EXPECT_FALSE(live.nodes.is_running(1));
  live.nodes.allow_restart(1);
  EXPECT_THAT(live.states, ElementsAre(State::started, State::killed, State::started));
}

TEST(LiveNodes, RestartsARestoredInstanceOnceItHasShutDown) {
  LiveInstance live{stops_when_asked};
  live.await_ready();
  EXPECT_TRUE(live.nodes.stop(1));
  live.nodes.allow_restart(1);
  live.await_changes(3);
  EXPECT_THAT(live.states, ElementsAre(State::started, State::stopped, State::started));
}

TEST(LiveNodes, StopsAFrozenInstanceOnlyAfterItResumes) {
  LiveInstance live{stops_when_asked};
  live.await_ready();
  const std::function<void()> resume = live.nodes.freeze(1);
  live.nodes.stop_all();
  std::this_thread::sleep_for(100ms);
  live.driver.poll();
  EXPECT_TRUE(live.nodes.any_stopping());
  resume();
  live.await_changes(2);
  EXPECT_THAT(live.states, ElementsAre(State::started, State::stopped));
}

}  // namespace
}  // namespace tarry::sim
