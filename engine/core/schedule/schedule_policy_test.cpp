#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "engine/core/route/route_state_machine.hpp"
#include "engine/formats/schedule_headers.hpp"
#include "engine/testing/invariant_checks.hpp"

namespace tarry::core {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

constexpr PartitionId ours{0};
constexpr std::size_t memory_budget = 16 << 10;

/// Drives a schedule route that owns partition 0, and plays the part of Kafka. Every request is answered at
/// once, except that nothing is read from the partition that `behind` names.
class SchedulePolicyTest : public testing::Test {
 public:
  void operator()(const Send& send) {
    held_send_ = send.id;
    if (holds_sends) return;
    if (!is_target_down) sent.emplace_back(send.record->value().value_or(""));
    route_->handle(SendResult{send.id, is_target_down ? SendOutcome::failed : SendOutcome::accepted}, now_);
  }

  void operator()(const Commit& commit) {
    write_by = commit.write_by;
    if (is_store_down) return route_->handle(CommitFinished{CommitOutcome::failed}, now_);
    std::vector<Offset> store_offsets;
    store_offsets.reserve(commit.writes.size());
    for (const StoreWrite& write : commit.writes) {
      store_offsets.emplace_back();
      if (write.record) {
        store[write.key] = write;
      } else {
        store.erase(write.key);
      }
    }
    committed_ = commit.checkpoints.at(ours);
    route_->handle(CommitFinished{CommitOutcome::stored, store_offsets}, now_);
  }

  void operator()(const BackgroundRequest& background_request) { std::visit(*this, background_request); }

  void operator()(const Restore& restore) {
    Restored restored{restore.store_assignments.at(0), {}};
    for (const auto& [key, write] : store)
      restored.index.put(
          {key, {}, write.cancel_key, static_cast<std::uint32_t>(memory_footprint(*write.record))});
    route_->handle(std::move(restored), now_);
  }

  void operator()(const Load& load) {
    for (const ScheduleEntry& entry : load.entries)
      route_->handle(Loaded{load.store_assignment, entry.key, store.at(entry.key).record}, now_);
  }

  void operator()(const ListEndOffsets& /*request*/) {
    EndOffsetsResult result{static_cast<std::int32_t>(logs.size())};
    for (int id = 0; const auto& log : logs) result.ends[PartitionId{id++}] = {std::ssize(log)};
    route_->handle(result, now_);
  }

  void operator()(const StartScan& request) { scan_ = request; }
  void operator()(Pause /*pause*/) { paused_ = true; }
  void operator()(Resume /*resume*/) { paused_ = false; }
  void operator()(const auto& /*other*/) {}

 protected:
  SchedulePolicyTest() { restart(); }

  void restart() {
    route_ = std::make_unique<RouteStateMachine>(
        RouteSettings{.schedule = ScheduleSettings{header_format_, 20ms, searches_all_partitions},
                      .expansion = {.settle = 10s, .recount_interval = 1s},
                      .memory_budget = memory_budget,
                      .revocation = {.abandon_after = 18s}});
    route_->handle(PartitionsAssigned{{{ours, committed_}}}, now_);
    fetched_ = committed_.offset;
    scan_ = {};
    paused_ = false;
  }

  void restart_as(Schedule schedule) {
    header_format_ = formats::header_format_of({.schedule = schedule});
    restart();
  }

  void restart_skipping(SkippedSchedules skipped) {
    committed_.skipped_schedules = skipped;
    restart();
  }

  void write(const std::string& value, std::vector<Header> headers, std::size_t partition = 0) {
    std::vector<Record>& log = logs.at(partition);
    log.push_back({{std::ssize(log)}, now_.wall, "key", value, std::move(headers)});
  }

  void run_for(Duration length) {
    for (const SteadyTime end = now_.steady + length; now_.steady < end;) {
      do {
        while (const std::optional<Action> action = route_->next_action(now_)) std::visit(*this, *action);
      } while (fetch() || scan());
      const Duration wait = std::min(route_->time_to_next_action(now_).value_or(length), end - now_.steady);
      ASSERT_GT(wait, 0s);
      now_ = {now_.wall + wait, now_.steady + wait};
    }
  }

  void revoke() {
    behind = 0;
    route_->handle(PartitionsRevoked{{ours}}, now_);
  }
  void reassign() { route_->handle(PartitionsReassigned{{ours}}, now_); }
  void acknowledge_held_send() { route_->handle(SendResult{held_send_, SendOutcome::accepted}, now_); }
  [[nodiscard]] SteadyTime now() const { return now_.steady; }

  void step_wall_clock(Duration by) { now_.wall += by; }

  [[nodiscard]] PartitionStatus status() const { return route_->status().at(0); }
  [[nodiscard]] bool is_scanning() const { return !scan_.from.empty(); }

  std::vector<std::vector<Record>> logs{1};
  std::optional<std::size_t> behind;
  bool is_target_down = false;
  bool is_store_down = false;
  bool holds_sends = false;
  SteadyTime write_by{};  ///< Of the last commit.
  bool searches_all_partitions = false;
  std::map<ScheduleKey, StoreWrite> store;
  std::vector<std::string> sent;

 private:
  bool fetch() {
    if (paused_ || !route_->allows_polling(now_) || behind == 0U || fetched_.value == std::ssize(logs[0]))
      return false;
    route_->handle(RecordFetched{ours, pack(logs[0][static_cast<std::size_t>(fetched_.value++)])}, now_);
    return true;
  }

  bool scan() {
    for (std::size_t index = 0; index < scan_.from.size(); ++index) {
      Offset& position = scan_.from[index];
      if (behind == index || position.value == std::ssize(logs[index])) continue;
      const Record& record = logs[index][static_cast<std::size_t>(position.value++)];
      const formats::ScheduleRequest parsed = header_format_.read(record);
      const auto partition = static_cast<PartitionId>(index);
      route_->handle(
          ScanResult{scan_.scan_id,
                     {{parsed.cancel_key, partition, timestamp_of(record), parsed.is_cancel, std::nullopt}},
                     {{partition, position}}},
          now_);
      return true;
    }
    return false;
  }

  formats::HeaderFormat header_format_ = formats::header_format_of({.schedule = Schedule::tarry});
  InvariantChecks invariant_checks_;
  std::unique_ptr<RouteStateMachine> route_;
  Now now_{WallTime{1'700'000'000s}, SteadyTime{1h}};
  Checkpoint committed_{.offset = {}, .store_partition = StorePartition{}};
  Offset fetched_;
  SendId held_send_{};
  StartScan scan_{};
  bool paused_ = false;
};

TEST_F(SchedulePolicyTest, FiresByDueTimeThenOffsetAndNeverEarly) {
  write("years", {{"tarry-delay", "1000d"}});
  for (const char* value : {"second", "third"}) write(value, {{"tarry-delay", "2s"}});
  write("first", {{"tarry-delay", "1s"}});
  write("overdue", {{"tarry-due", "2001-01-01T00:00:00Z"}});
  run_for(1s);
  EXPECT_THAT(sent, ElementsAre("overdue"));
  run_for(1001ms);
  EXPECT_THAT(sent, ElementsAre("overdue", "first", "second", "third"));
  run_for(1s);
  EXPECT_EQ(store.size(), 1);
}

TEST_F(SchedulePolicyTest, KeepsOnlyWhatIsDueSoonInMemory) {
  constexpr std::size_t records = 500;
  for (std::size_t i = 0; i < records; ++i) write(std::string(1000, 'x'), {{"tarry-delay", "20m"}});
  run_for(1min);
  EXPECT_EQ(std::tuple(status().pending_schedules, status().buffered_bytes), std::tuple(records, 0));
  run_for(18min);
  EXPECT_THAT(status().buffered_bytes, testing::AllOf(testing::Gt(0), testing::Le(memory_budget)));
  run_for(2min);
  EXPECT_EQ(sent.size(), records);
  EXPECT_THAT(store, IsEmpty());
}

TEST_F(SchedulePolicyTest, StoresNothingOnceTheNextOwnerHasReadTheStore) {
  is_store_down = true;
  write("unstored", {{"tarry-delay", "1h"}});
  run_for(1s);
  revoke();
  reassign();
  is_store_down = false;
  run_for(1min);
  EXPECT_THAT(store, IsEmpty());
}

TEST_F(SchedulePolicyTest, GoesOnCommittingWhileTheNextOwnerWaitsForItsDrainHeartbeat) {
  holds_sends = true;
  write("in flight", {{"tarry-delay", "1s"}});
  run_for(2s);
  revoke();
  run_for(100ms);
  reassign();
  run_for(5s);
  EXPECT_THAT(store, testing::SizeIs(1));
  acknowledge_held_send();
  run_for(100ms);
  EXPECT_THAT(store, IsEmpty());
  EXPECT_LT(write_by, now() + drain_heartbeat_timeout);
}

TEST_F(SchedulePolicyTest, CatchesUpBeforeItFiresWhatItRestored) {
  write("cancelled", {{"tarry-delay", "5s"}, {"tarry-id", "a"}});
  write("kept", {{"tarry-delay", "5s"}, {"tarry-id", "b"}});
  run_for(1s);
  write("", {{"tarry-cancel", "a"}});
  behind = 0;
  restart();
  run_for(1min);
  EXPECT_THAT(sent, IsEmpty());
  behind.reset();
  run_for(1s);
  EXPECT_THAT(sent, ElementsAre("kept"));
}

TEST_F(SchedulePolicyTest, DoesNotTakeAStepOfTheWallClockForHavingCaughtUp) {
  write("cancelled", {{"tarry-delay", "5s"}, {"tarry-id", "a"}});
  write("kept", {{"tarry-delay", "5s"}, {"tarry-id", "b"}});
  run_for(2s);
  write("", {{"tarry-cancel", "a"}});
  behind = 0;
  run_for(1min);
  step_wall_clock(10s);
  run_for(5s);
  EXPECT_THAT(sent, IsEmpty());
  behind.reset();
  run_for(1s);
  EXPECT_THAT(sent, ElementsAre("kept"));
}

TEST_F(SchedulePolicyTest, DoesNotEraseAReplacementWithWhatItReplaced) {
  write("old", {{"tarry-delay", "5s"}, {"tarry-id", "a"}});
  run_for(1s);
  write("new", {{"tarry-delay", "4s"}, {"tarry-id", "a"}});
  run_for(1s);
  restart();
  run_for(5s);
  EXPECT_THAT(sent, ElementsAre("new"));
}

TEST_F(SchedulePolicyTest, WaitsForACancelThatAnExpansionPutInAnotherPartition) {
  write("cancelled", {{"tarry-delay", "30s"}, {"tarry-id", "a"}});
  write("kept", {{"tarry-delay", "30s"}, {"tarry-id", "b"}});
  run_for(3s);
  logs.resize(2);
  write("", {{"tarry-cancel", "a"}}, 1);
  behind = 1;
  restart();
  run_for(1min);
  EXPECT_THAT(sent, IsEmpty());
  EXPECT_TRUE(is_scanning());
  behind.reset();
  run_for(10s);
  EXPECT_THAT(sent, ElementsAre("kept"));
  EXPECT_FALSE(is_scanning());
}

TEST_F(SchedulePolicyTest, KeepsACancelThatItReadBeforeItsRecord) {
  run_for(3s);
  behind = 0;
  write("cancelled", {{"tarry-delay", "30s"}, {"tarry-id", "a"}});
  run_for(1s);
  logs.resize(2);
  write("", {{"tarry-cancel", "a"}}, 1);
  run_for(1min);
  behind.reset();
  run_for(10s);
  EXPECT_THAT(sent, IsEmpty());
  EXPECT_THAT(store, IsEmpty());
}

TEST_F(SchedulePolicyTest, KeepsAnUnreadableRecordUntilItIsCancelled) {
  write("seconds", {{"tarry-due", "1700000001"}, {"tarry-id", "a"}});
  run_for(5s);
  restart();
  run_for(5s);
  EXPECT_EQ(store.size(), 1);
  write("", {{"tarry-cancel", "a"}});
  run_for(1s);
  EXPECT_THAT(store, IsEmpty());
  EXPECT_THAT(sent, IsEmpty());
}

TEST_F(SchedulePolicyTest, AnUnreadableRecordReplacesNoSchedule) {
  write("good", {{"tarry-delay", "3s"}, {"tarry-id", "a"}});
  write("bad", {{"tarry-due", "soon"}, {"tarry-id", "a"}});
  run_for(5s);
  EXPECT_EQ(sent.size(), 1);
}

TEST_F(SchedulePolicyTest, AppliesCancelsThatWereUnreadableUnderAWrongHeaderFormat) {
  restart_as(Schedule::spring);
  for (const char* id : {"cancelled", "replaced", "cancelled later"})
    write(id, {{"tarry-delay", id == std::string{"cancelled later"} ? "1m" : "0s"}, {"tarry-id", id}});
  write("", {{"tarry-cancel", "cancelled"}});
  write("replacement", {{"tarry-delay", "0s"}, {"tarry-id", "replaced"}});
  run_for(5s);
  restart_as(Schedule::tarry);
  run_for(5s);
  write("", {{"tarry-cancel", "cancelled later"}});
  run_for(2min);
  EXPECT_THAT(sent, ElementsAre("replacement"));
  EXPECT_THAT(store, IsEmpty());
}

TEST_F(SchedulePolicyTest, FindsACancelThatAnotherPartitionerPlaced) {
  logs.resize(2);
  searches_all_partitions = true;
  restart();
  write("cancelled", {{"tarry-delay", "30s"}, {"tarry-id", "a"}});
  write("kept", {{"tarry-delay", "30s"}, {"tarry-id", "b"}});
  write("without id", {{"tarry-delay", "31s"}});
  run_for(20s);
  write("", {{"tarry-cancel", "a"}}, 1);
  behind = 1;
  run_for(5s);
  behind.reset();
  run_for(10s);
  EXPECT_THAT(sent, ElementsAre("kept", "without id"));
}

TEST_F(SchedulePolicyTest, ACancelTakesEffectBetweenAttempts) {
  is_target_down = true;
  for (const char* id : {"tried", "queued", "kept"}) write(id, {{"tarry-delay", "1s"}, {"tarry-id", id}});
  run_for(5s);
  for (const char* id : {"queued", "tried"}) write("", {{"tarry-cancel", id}});
  run_for(1s);
  is_target_down = false;
  run_for(1min);
  EXPECT_THAT(sent, ElementsAre("kept"));
  EXPECT_THAT(store, IsEmpty());
}

TEST_F(SchedulePolicyTest, WhatAnEarlierSchedulerHadSkippedStaysSkipped) {
  write("skipped", {{"tarry-due", "2001-01-01T00:00:00Z"}});
  write("pending", {{"tarry-delay", "1s"}});
  write("written since", {{"tarry-due", "2001-01-01T00:00:00Z"}});
  restart_skipping({.end = {2}, .due_before = WallTime{1'600'000'000s}});
  run_for(5s);
  EXPECT_THAT(sent, ElementsAre("written since", "pending"));
}

}  // namespace
}  // namespace tarry::core
