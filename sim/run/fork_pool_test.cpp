#include "sim/run/fork_pool.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include "sim/runtime/simulation.hpp"
#include "sim/runtime/watchdog.hpp"

namespace tarry::sim {
namespace {

using testing::ElementsAre;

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
              ElementsAre("ok: slow", R"(failed: the thread "main" of the simulator crashed: Aborted)",
                          R"(failed: the thread "main" of the simulator threw: oops)",
                          "failed: the run exited with code 0 and no result", "ok: quick"));
}

TEST(Watchdog, NamesAFiberThatSpinsWithoutReadingAClock) {
  const auto spin = [] {
    install_watchdog(STDERR_FILENO, 3, std::chrono::milliseconds{200});
    on_a_fiber([] {
      for (const volatile bool always = true; always;) {
      }
    });
  };
  EXPECT_EXIT(spin(), testing::ExitedWithCode(3), "\"main\" of the simulator has stopped virtual time");
}

}  // namespace
}  // namespace tarry::sim
