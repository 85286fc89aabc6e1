#include "engine/core/dispatch/dispatcher.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

namespace tarry::core {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

constexpr AssignmentKey only_partition{};

/// `start("aab")` enqueues three records: offsets 0 and 1 with the key "a", and offset 2 with the key "b".
class DispatcherTest : public testing::Test {
 protected:
  void start(std::string_view keys, const Dispatcher::Settings& settings = {},
             std::map<Offset, Failures> failing = {}) {
    dispatcher = Dispatcher{settings};
    dispatcher.add_partition(only_partition, std::move(failing));
    for (Offset offset; const char key : keys) {
      dispatcher.enqueue({.offset = offset}, pack({.offset = offset, .key = std::string{key}}), {});
      ++offset.value;
    }
  }

  std::vector<std::string> at(Duration time) {
    now = {WallTime{time}, SteadyTime{time}};
    std::vector<std::string> sends;
    while (const auto send = dispatcher.next(now, [](const SendId&) { return true; })) {
      send_ids[send->id.offset.value] = send->id;
      sends.push_back(std::to_string(send->id.offset.value) + (send->isolated ? " isolated" : "") +
                      (send->dead_letter_reason ? " dead: " + *send->dead_letter_reason : ""));
    }
    return sends;
  }

  Disposition finish(std::int64_t offset, SendOutcome outcome) {
    return dispatcher.on_result({send_ids.at(offset), outcome, "why"}, now);
  }
  Duration wait() { return dispatcher.time_to_next(now).value_or(Duration::max()); }

  Dispatcher dispatcher{{}};
  Now now{};
  std::map<std::int64_t, SendId> send_ids;  ///< The latest send of each offset.
};

TEST_F(DispatcherTest, AKeyTurnsToAnotherTopicOnlyWhenItsSendsHaveEnded) {
  start("");
  for (Offset offset; const char* topic : {"mails", "mails", "", "mails"}) {
    dispatcher.enqueue({.offset = offset}, pack({.offset = offset, .key = "a"}), {}, {}, topic);
    ++offset.value;
  }
  EXPECT_THAT(at(0s), ElementsAre("0", "1"));
  finish(0, SendOutcome::accepted);
  EXPECT_THAT(at(0s), IsEmpty());
  finish(1, SendOutcome::accepted);
  EXPECT_THAT(at(0s), ElementsAre("2"));
  finish(2, SendOutcome::accepted);
  EXPECT_THAT(at(0s), ElementsAre("3"));
}

TEST_F(DispatcherTest, ARetryWaitsForAsLongAsTheTargetAsked) {
  start("a", {.concurrency = 1});
  at(0s);
  dispatcher.on_result({.send_id = send_ids.at(0), .outcome = SendOutcome::failed, .retry_after = 2min}, now);
  EXPECT_EQ(wait(), 2min);
}

TEST_F(DispatcherTest, NotNowUsesUpNoAttemptButTheTimeToGiveUpRuns) {
  start("a",
        {.retry = {.max_attempts = 1, .give_up_after = 1min}, .on_give_up = GiveUp::drop, .concurrency = 1});
  for (const Duration time : {0s, 20s, 40s}) {
    ASSERT_EQ(at(time).size(), 1);
    EXPECT_EQ(finish(0, SendOutcome::deferred), Disposition::retried);
  }
  EXPECT_GE(wait(), 300ms);
  at(60s);
  EXPECT_EQ(finish(0, SendOutcome::deferred), Disposition::dropped);
}

TEST_F(DispatcherTest, WaitsOutAnOutageWithOneCallAtATime) {
  start("abcdefghij",
        {.retry = {.max_attempts = 1, .outage = Outage::wait}, .on_give_up = GiveUp::drop, .concurrency = 8});
  ASSERT_EQ(at(0s).size(), 8);
  for (int offset = 0; offset < 8; ++offset)
    EXPECT_EQ(finish(offset, SendOutcome::failed), Disposition::retried);
  EXPECT_THAT(at(0s), IsEmpty());
  EXPECT_GE(wait(), 75ms);
  const std::vector<std::string> probe = at(10s);
  ASSERT_EQ(probe.size(), 1);
  finish(std::stoi(probe.front()), SendOutcome::accepted);
  const std::vector<std::string> rest = at(10s);
  EXPECT_EQ(rest.size(), 6);
  // The target is back, so a failure is now the record's own.
  EXPECT_EQ(finish(std::stoi(rest.back()), SendOutcome::failed), Disposition::dropped);
}

TEST_F(DispatcherTest, MakesOneCallForEachKeyUpToTheConcurrency) {
  start("aabc", {.concurrency = 2});
  EXPECT_THAT(at(0s), ElementsAre("0", "2"));
  finish(2, SendOutcome::accepted);
  EXPECT_THAT(at(0s), ElementsAre("3"));
  finish(3, SendOutcome::accepted);
  EXPECT_THAT(at(0s), IsEmpty());
  finish(0, SendOutcome::accepted);
  EXPECT_THAT(at(0s), ElementsAre("1"));
}

TEST_F(DispatcherTest, SendsAgainInOrderOnceEveryResultOfThatKeyIsIn) {
  start("aab");
  at(0s);
  finish(1, SendOutcome::requeued);
  finish(2, SendOutcome::requeued);
  EXPECT_THAT(at(0s), ElementsAre("2"));
  finish(0, SendOutcome::requeued);
  EXPECT_THAT(at(0s), ElementsAre("0", "1"));
}

TEST_F(DispatcherTest, AKeyDrainsBeforeItSendsPastAnOrderingReset) {
  start("a");
  at(0s);
  for (const auto& [offset, key] : {std::pair{1, "a"}, std::pair{2, "b"}}) {
    dispatcher.enqueue({.offset = {offset}}, pack({.offset = {offset}, .key = key}), {});
  }
  dispatcher.on_ordering_reset();
  EXPECT_THAT(at(0s), ElementsAre("2"));
  finish(0, SendOutcome::accepted);
  EXPECT_THAT(at(0s), ElementsAre("1"));
}

TEST_F(DispatcherTest, TriesEachRecordOfARefusedBatchInIsolationAndDeadLettersOnlyTheCulprit) {
  start("aba", {.on_give_up = GiveUp::dead_letter});
  at(0s);
  for (const int offset : {0, 1, 2})
    EXPECT_EQ(finish(offset, SendOutcome::batch_failed), Disposition::resent);
  EXPECT_THAT(at(0s), ElementsAre("0 isolated", "1 isolated"));
  EXPECT_EQ(finish(1, SendOutcome::accepted), Disposition::delivered);
  EXPECT_EQ(finish(0, SendOutcome::refused), Disposition::given_up);
  EXPECT_THAT(at(0s), ElementsAre("0 dead: why"));
  EXPECT_EQ(finish(0, SendOutcome::accepted), Disposition::dead_lettered);
  EXPECT_THAT(at(0s), ElementsAre("2 isolated"));
}

TEST_F(DispatcherTest, IsolatesRecordsAsLargeAsTwoRefusedOnesUntilOneIsAccepted) {
  start("", {.on_give_up = GiveUp::drop});
  const auto send = [&](std::int64_t offset, std::size_t size) {
    const Record record{.offset = {offset}, .value = std::string(size, 'x')};
    dispatcher.enqueue({.offset = {offset}}, pack(record), {});
    return at(0s);
  };
  for (const int offset : {0, 1}) {
    EXPECT_THAT(send(offset, 100), ElementsAre(std::to_string(offset)));
    finish(offset, SendOutcome::batch_failed);
    at(0s);
    finish(offset, SendOutcome::refused);
  }
  EXPECT_THAT(send(2, 99), ElementsAre("2"));
  finish(2, SendOutcome::accepted);
  EXPECT_THAT(send(3, 100), ElementsAre("3 isolated"));
  finish(3, SendOutcome::accepted);
  EXPECT_THAT(send(4, 100), ElementsAre("4"));
}

TEST_F(DispatcherTest, OneKeysDeadLettersGoTogetherUnderExactlyOnce) {
  start("", {.transactional = true});
  for (const int offset : {0, 1}) {
    dispatcher.enqueue({.offset = {offset}}, pack({.offset = {offset}, .key = "a"}), {}, "why");
  }
  EXPECT_THAT(at(0s), IsEmpty());
  for (const int offset : {0, 1}) {
    const Send send = dispatcher.next_dead_letter([](const SendId&) { return true; }).value_or(Send{});
    EXPECT_EQ(send.id.offset.value, offset);
    EXPECT_EQ(kind_of(send), SendKind::dead_letter);
  }
}

TEST_F(DispatcherTest, TriesOnlySomeOfALargeStallInIsolationAndThenBatchesTheRest) {
  start(std::string(1000, 'a'), {.ordering = Ordering::none});
  at(0s);
  for (int offset = 0; offset < 1000; ++offset) finish(offset, SendOutcome::stalled);
  EXPECT_EQ(at(0s).size(), Dispatcher::max_isolated_sends_in_flight);
  for (int offset = 0; offset < 32; ++offset) finish(offset, SendOutcome::accepted);
  EXPECT_THAT(at(0s), testing::AllOf(testing::SizeIs(1000 - Dispatcher::max_isolated_sends_in_flight),
                                     testing::Each(testing::Not(testing::HasSubstr("isolated")))));
}

TEST_F(DispatcherTest, DoublesTheBackoffUpToItsLimitLessAJitter) {
  start("a");
  std::set<Duration> longest;
  Duration time{};
  for (const Duration backoff : {100ms, 200ms, 400ms, 800ms, 1600ms, 3200ms, 5000ms, 5000ms, 5000ms}) {
    EXPECT_EQ(at(time).size(), 1);
    finish(0, SendOutcome::failed);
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
  EXPECT_EQ(finish(0, SendOutcome::failed), Disposition::retried);
  at(1s);
  EXPECT_EQ(finish(0, SendOutcome::failed), Disposition::dropped);
}

TEST_F(DispatcherTest, GivesUpOnTimeByAnEarlierOwnersClock) {
  start("a", {.retry = {.give_up_after = 60s}, .on_give_up = GiveUp::drop}, {{{0}, {WallTime{1s}, 20}}});
  at(60s);
  EXPECT_EQ(finish(0, SendOutcome::failed), Disposition::retried);
  EXPECT_EQ(wait(), 1s);
  at(61s);
  EXPECT_EQ(finish(0, SendOutcome::failed), Disposition::dropped);
}

TEST_F(DispatcherTest, KeepsTryingABlockedRecordAndReportsGivingUpOnce) {
  start("aa", {.concurrency = 4});
  at(0s);
  EXPECT_EQ(finish(0, SendOutcome::refused), Disposition::given_up);
  EXPECT_THAT(at(10s), ElementsAre("0 isolated"));
  EXPECT_EQ(finish(0, SendOutcome::refused), Disposition::retried);
}

TEST_F(DispatcherTest, AlternatesRetriesAndFirstAttempts) {
  start("abcd", {.concurrency = 1});
  std::vector<std::string> calls;
  for (int second = 0; second < 5; ++second) {
    calls.push_back(at(second * 1s).at(0).substr(0, 1));
    finish(std::stoi(calls.back()), calls.back() == "0" ? SendOutcome::failed : SendOutcome::accepted);
  }
  EXPECT_THAT(calls, ElementsAre("0", "0", "1", "0", "2"));
}

TEST_F(DispatcherTest, RetriesGetHalfOfTheCalls) {
  start("abcd", {.concurrency = 4});
  at(0s);
  for (const int offset : {0, 1, 2, 3}) finish(offset, SendOutcome::failed);
  const std::vector<std::string> retries = at(1s);
  ASSERT_EQ(retries.size(), 2);
  EXPECT_EQ(wait(), Duration::max());
  dispatcher.enqueue({.offset = {4}}, pack({.offset = {4}, .key = "e"}), {});
  EXPECT_THAT(at(1s), ElementsAre("4"));
  finish(std::stoi(retries.front()), SendOutcome::accepted);
  EXPECT_THAT(at(1s), ElementsAre(testing::HasSubstr("isolated")));
}

TEST_F(DispatcherTest, ARecordThatFailedForAnEarlierOwnerCountsAsARetry) {
  start("abc", {.concurrency = 3}, {{{0}, {WallTime{}, 1}}, {{1}, {WallTime{}, 1}}});
  EXPECT_THAT(at(0s), ElementsAre("0 isolated", "2"));
  finish(0, SendOutcome::accepted);
  EXPECT_THAT(at(0s), ElementsAre("1 isolated"));
}

}  // namespace
}  // namespace tarry::core
