#include "engine/base/assert.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "engine/base/probe_hooks.hpp"

namespace tarry {
namespace {

void require_positive(int number) {
  dup2(STDERR_FILENO, STDOUT_FILENO);  // The default logger writes to stdout, and a death test reads stderr.
  TARRY_ASSERT(number > 0);
}

TEST(AssertDeathTest, LogsThePlaceAndTheConditionAndAborts) {
  EXPECT_EXIT(require_positive(0), testing::KilledBySignal(SIGABRT),
              "assertion failed at engine/base/assert_test.cpp:[0-9]+: number > 0");
}

TEST(AssertDeathTest, TellsTheHookBeforeItAborts) {
  const auto fail_with_hook = [] {
    probe_hooks.on_failed_assertion = [](std::string_view message) {
      std::_Exit(message.ends_with("number > 0") ? 7 : 1);
    };
    require_positive(0);
  };
  EXPECT_EXIT(fail_with_hook(), testing::ExitedWithCode(7), "");
}

}  // namespace
}  // namespace tarry
