#include "sim/run/fork_pool.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <csignal>

#include "sim/base/harness_error.hpp"
#include "sim/runtime/simulation.hpp"
#include "sim/runtime/watchdog.hpp"

namespace tarry::sim {
namespace {

using testing::ElementsAre;
using testing::StartsWith;

std::string on_a_fiber(const std::function<void()>& body) {
  Simulation{Seed{1}}.run(body);
  return "finished";
}

TEST(ForkPool, GivesOutcomesInOrderAndContainsEveryKindOfFailure) {
  std::vector<std::string> outcomes;
  ForkPool pool{4};
  const auto submit = [&](const ForkPool::Job& job) {
    pool.submit(job, [&](const ForkPool::Outcome& outcome) {
      outcomes.push_back((outcome.finished ? "ok: " : "failed: ") + outcome.text);
    });
  };
  submit([] { return usleep(100'000), "slow"; });
  submit([] { return on_a_fiber([] { std::abort(); }); });
  submit([] { return on_a_fiber([] { throw std::runtime_error{"oops"}; }); });
  submit([] { return on_a_fiber([] { _exit(0); }); });
  submit([] { return "quick"; });
  pool.drain();
  EXPECT_THAT(outcomes,
              ElementsAre("ok: slow",
                          StartsWith("failed: the thread \"main\" of the simulator crashed: Aborted\n  at "),
                          R"(failed: the thread "main" of the simulator threw: oops)",
                          "failed: the run exited with code 0 and no result", "ok: quick"));
}

/// Runs `body` on a fiber under an impatient watchdog, and then calls `wind_up` with the error.
void watch(const std::function<void()>& body, const std::function<void(const char*)>& wind_up) {
  install_watchdog(STDERR_FILENO, 3, std::chrono::milliseconds{200});
  try {
    on_a_fiber(body);
  } catch (const HarnessError& error) {
    wind_up(error.what());
  }
}

void spin() {
  for (const volatile bool always = true; always;) {
  }
}

TEST(Watchdog, NamesAFiberThatSpinsWithoutReadingAClock) {
  const auto print = [](const char* error) { _exit(std::fputs(error, stderr) < 0 ? 1 : 0); };
  EXPECT_EXIT(watch(spin, print), testing::ExitedWithCode(0),
              "\"main\" of the simulator has stopped virtual time.*::spin");
}

TEST(Watchdog, ReportsTheFirstCrashIfTheProcessThenCrashesOrHangs) {
  const auto crash = [] { std::raise(SIGSEGV); };
  EXPECT_EXIT(watch(crash, [](const char* /*error*/) { std::abort(); }), testing::ExitedWithCode(3),
              "crashed: Segmentation fault");
  EXPECT_EXIT(watch(crash, [](const char* /*error*/) { spin(); }), testing::ExitedWithCode(3),
              "crashed: Segmentation fault");
}

}  // namespace
}  // namespace tarry::sim
