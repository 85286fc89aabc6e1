// What a run reports and keeps when its subject fails a GoogleTest assertion, or really crashes.

// This comes first to show that it need not follow GoogleTest's header.
#include "tarry/sim.hpp"
// Other headers.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <fstream>
#include <thread>

#include "sim/run/known_names.hpp"
#include "sim/run/run_fixture.hpp"
#include "sim/scenario/parse.hpp"

namespace tarry::sim {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;

class BrokenSubject : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(folder); }

  /// Runs a subject that calls `mistake` after the workload has written its records.
  Result run(const std::function<void()>& mistake) {
    static int subjects = 0;
    const std::string name = "broken-" + std::to_string(++subjects);
    add_subject(name, [mistake](const Config& /*config*/, const std::stop_token& /*stop*/) {
      std::this_thread::sleep_for(std::chrono::seconds{20});
      spdlog::warn("last words");
      mistake();
    });
    const Scenario scenario = parse_scenario(R"(
      instances = 1
      route = { from = "in", to = "out" }
      workload = { topic = "in", records = 5 })",
                                             "", known_names(), {.subject = name});
    Result outcome = run_and_wait({.scenario = &scenario, .out = folder, .plots = false});
    return outcome;
  }

  [[nodiscard]] std::string read(const char* name) const {
    std::ifstream file{folder / name};
    return {std::istreambuf_iterator<char>{file}, {}};
  }

  void expect_crash_with_files(const Result& result, const std::string& pattern) const {
    EXPECT_EQ(result.exit_code(), ExitCode::harness_error);
    EXPECT_THAT(result.error, ContainsRegex("^the thread \"main\" of instance 1 crashed: " + pattern));
    EXPECT_THAT(read("history.jsonl"), HasSubstr("produced"));
    EXPECT_THAT(read("run.log"), AllOf(HasSubstr("last words"), HasSubstr(result.error)));
  }

  std::filesystem::path folder = testing::TempDir() + "tarry-broken-" + std::to_string(getpid());
};

auto is_assertion(const std::string& pattern) {
  return AllOf(Field(&props::Violation::check, "assertion"),
               Field(&props::Violation::example, ContainsRegex(pattern)));
}

TEST_F(BrokenSubject, AFailedExpectationFailsTheRunWithItsText) {
  const Result result = run([] { EXPECT_EQ(1 + 1, 3) << "bad sum"; });
  EXPECT_EQ(result.exit_code(), ExitCode::failed) << result.error;
  EXPECT_THAT(
      result.violations,
      ElementsAre(is_assertion("broken_subject_test.cpp:[0-9]+: Expected .* Which is: 2 3 bad sum$")));
  EXPECT_THAT(read("run.log"), HasSubstr("bad sum"));
}

TEST_F(BrokenSubject, SoDoesAFatalAssertionOnAnotherThread) {
  const Result result = run([] { std::thread{[] { ASSERT_TRUE(false) << "in a thread"; }}.join(); });
  EXPECT_THAT(result.violations, ElementsAre(is_assertion("in a thread")));
}

TEST_F(BrokenSubject, AnAssertionThatHoldsIsNoViolation) {
  const Result result = run([] {
    EXPECT_EQ(1 + 1, 2);
    SUCCEED();
  });
  EXPECT_EQ(result.error, "");
  EXPECT_THAT(result.violations, testing::Not(testing::Contains(is_assertion("."))));
}

void write_through_null() {
  volatile int* volatile nowhere = nullptr;
  *nowhere = 1;
}

void call_null() {
  void (*volatile nothing)() = nullptr;
  nothing();
}

void give_up() { std::abort(); }

void overflow_the_stack() {
  if (const volatile bool always = true; always) overflow_the_stack();
}

TEST_F(BrokenSubject, ASegmentationFaultLeavesABacktraceTheHistoryAndTheLog) {
  expect_crash_with_files(run(write_through_null),
                          "Segmentation fault\n  at [^\n]*write_through_null[^\n]*\n  at ");
}

TEST_F(BrokenSubject, SoDoesAnAbort) { expect_crash_with_files(run(give_up), "Aborted\n.*give_up"); }

TEST_F(BrokenSubject, SoDoesAStackOverflow) {
  expect_crash_with_files(run(overflow_the_stack), "Segmentation fault\n.*overflow_the_stack");
}

TEST_F(BrokenSubject, TheFilesAreKeptEvenIfTheStackCannotBeTraced) {
  expect_crash_with_files(run(call_null), "Segmentation fault");
}

}  // namespace
}  // namespace tarry::sim
