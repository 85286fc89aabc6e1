#include "engine/core/dispatch/dispatcher.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

namespace tarry::core {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

constexpr Dispatcher::AssignmentKey stream{};

/// Each record's key is one letter, and its offset is its place in the text.
class DispatcherTest : public testing::Test {
 protected:
  void start(std::string_view keys, const Dispatcher::Settings& policy = {},
             std::map<Offset, Failures> failing = {}) {
    dispatcher = Dispatcher{policy};
    dispatcher.open(stream, std::move(failing));
    for (Offset offset; const char key : keys) {
      dispatcher.add({.offset = offset},
                     std::make_shared<Record>(Record{.offset = offset, .key = std::string{key}}), {});
      ++offset.value;
    }
  }

  std::vector<std::string> at(Duration time) {
    now = {WallTime{time}, SteadyTime{time}};
    std::vector<std::string> sends;
    while (const auto send = dispatcher.next(now, [](const SendId&) { return true; })) {
      sends.push_back(std::to_string(send->id.offset.value) + (send->isolated ? " alone" : "") +
                      (send->given_up ? " dead: " + *send->given_up : ""));
    }
    return sends;
  }

  Disposition end(std::int64_t offset, Outcome outcome) {
    return dispatcher.report({{.offset = {offset}}, outcome, "why"}, now);
  }
  Duration wait() { return dispatcher.time_to_next(now).value_or(Duration::max()); }

  Dispatcher dispatcher{{}};
  Now now{};
};

TEST_F(DispatcherTest, ARetryWaitsForAsLongAsTheTargetAsked) {
  start("a", {.concurrency = 1});
  at(0s);
  dispatcher.report({.send_id = {}, .outcome = Outcome::failed, .retry_after = 2min}, now);
  EXPECT_EQ(wait(), 2min);
}

TEST_F(DispatcherTest, CallsOneKeyInTurnAndOthersUpToTheConcurrency) {
  start("aabc", {.concurrency = 2});
  EXPECT_THAT(at(0s), ElementsAre("0", "2"));
  end(2, Outcome::accepted);
  EXPECT_THAT(at(0s), ElementsAre("3"));
  end(3, Outcome::accepted);
  EXPECT_THAT(at(0s), IsEmpty());
  end(0, Outcome::accepted);
  EXPECT_THAT(at(0s), ElementsAre("1"));
}

TEST_F(DispatcherTest, SendsAgainInOrderOnceEveryResultOfThatKeyIsIn) {
  start("aab");
  at(0s);
  end(1, Outcome::requeued);
  end(2, Outcome::requeued);
  EXPECT_THAT(at(0s), ElementsAre("2"));
  end(0, Outcome::requeued);
  EXPECT_THAT(at(0s), ElementsAre("0", "1"));
}

TEST_F(DispatcherTest, AKeyDrainsBeforeItCrossesABarrier) {
  start("a");
  at(0s);
  for (const auto& [offset, key] : {std::pair{1, "a"}, std::pair{2, "b"}}) {
    dispatcher.add({.offset = {offset}}, std::make_shared<Record>(Record{.offset = {offset}, .key = key}),
                   {});
  }
  dispatcher.barrier();
  EXPECT_THAT(at(0s), ElementsAre("2"));
  end(0, Outcome::accepted);
  EXPECT_THAT(at(0s), ElementsAre("1"));
}

TEST_F(DispatcherTest, TriesEachRecordOfARefusedBatchAloneAndDeadLettersOnlyTheCulprit) {
  start("aba", {.on_give_up = GiveUp::dead_letter});
  at(0s);
  for (const int offset : {0, 1, 2}) EXPECT_EQ(end(offset, Outcome::batch_failed), Disposition::resent);
  EXPECT_THAT(at(0s), ElementsAre("0 alone", "1 alone"));
  EXPECT_EQ(end(1, Outcome::accepted), Disposition::delivered);
  EXPECT_EQ(end(0, Outcome::refused), Disposition::given_up);
  EXPECT_THAT(at(0s), ElementsAre("0 dead: why"));
  EXPECT_EQ(end(0, Outcome::accepted), Disposition::dead_lettered);
  EXPECT_THAT(at(0s), ElementsAre("2 alone"));
}

TEST_F(DispatcherTest, TriesOnlySomeOfALargeStallAloneAndThenBatchesTheRest) {
  start(std::string(1000, 'a'), {.ordering = Ordering::none});
  at(0s);
  for (int offset = 0; offset < 1000; ++offset) end(offset, Outcome::stalled);
  EXPECT_EQ(at(0s).size(), Dispatcher::max_isolated_sends_in_flight);
  for (int offset = 0; offset < 32; ++offset) end(offset, Outcome::accepted);
  EXPECT_THAT(at(0s), testing::AllOf(testing::SizeIs(1000 - Dispatcher::max_isolated_sends_in_flight),
                                     testing::Each(testing::Not(testing::HasSubstr("alone")))));
}

TEST_F(DispatcherTest, DoublesTheBackoffUpToItsLimitLessAJitter) {
  start("a");
  std::set<Duration> longest;
  Duration time{};
  for (const Duration backoff : {100ms, 200ms, 400ms, 800ms, 1600ms, 3200ms, 5000ms, 5000ms, 5000ms}) {
    EXPECT_EQ(at(time).size(), 1);
    end(0, Outcome::failed);
    EXPECT_THAT(wait(), testing::AllOf(testing::Ge(backoff * 3 / 4), testing::Le(backoff)));
    if (backoff == 5s) longest.insert(wait());
    time += wait();
    EXPECT_THAT(at(time - 1us), IsEmpty());
  }
  EXPECT_EQ(longest.size(), 3);
}

TEST_F(DispatcherTest, GivesUpAtTheLastAttempt) {
  start("a", {.retry = {.max_attempts = 2}, .on_give_up = GiveUp::drop});
  at(0s);
  EXPECT_EQ(end(0, Outcome::failed), Disposition::retried);
  at(1s);
  EXPECT_EQ(end(0, Outcome::failed), Disposition::dropped);
}

TEST_F(DispatcherTest, GivesUpOnTimeByAnEarlierOwnersClock) {
  start("a", {.retry = {.give_up_after = 60s}, .on_give_up = GiveUp::drop}, {{{0}, {WallTime{1s}, 20}}});
  at(60s);
  EXPECT_EQ(end(0, Outcome::failed), Disposition::retried);
  EXPECT_EQ(wait(), 1s);
  at(61s);
  EXPECT_EQ(end(0, Outcome::failed), Disposition::dropped);
}

TEST_F(DispatcherTest, KeepsTryingABlockedRecordAndSaysSoOnce) {
  start("aa", {.concurrency = 4});
  at(0s);
  EXPECT_EQ(end(0, Outcome::refused), Disposition::given_up);
  EXPECT_THAT(at(10s), ElementsAre("0 alone"));
  EXPECT_EQ(end(0, Outcome::refused), Disposition::retried);
}

TEST_F(DispatcherTest, LetsRetriesAndFirstAttemptsTakeTurns) {
  start("abcd", {.concurrency = 1});
  std::vector<std::string> calls;
  for (int second = 0; second < 5; ++second) {
    calls.push_back(at(second * 1s).at(0).substr(0, 1));
    end(std::stoi(calls.back()), calls.back() == "0" ? Outcome::failed : Outcome::accepted);
  }
  EXPECT_THAT(calls, ElementsAre("0", "0", "1", "0", "2"));
}

}  // namespace
}  // namespace tarry::core
