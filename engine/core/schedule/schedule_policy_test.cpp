#include "engine/core/schedule/schedule_policy.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "engine/formats/schedule_headers.hpp"

namespace tarry::core {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

constexpr PartitionId ours{0};
constexpr std::size_t hold_bytes = 16 << 10;

/// Plays Kafka for the owner of partition 0. Every errand is answered at once, but for the reading of a
/// partition that is `behind`.
class SchedulerTest : public testing::Test {
 public:
  void operator()(const Send& send) {
    sent.push_back(send.record->value.value_or(""));
    scheduler_->finished({send.id, Outcome::accepted}, now_);
  }

  void operator()(const Commit& commit) {
    std::vector<Offset> store_offsets;
    store_offsets.reserve(commit.writes.size());
    for (const StoreWrite& write : commit.writes) {
      store_offsets.emplace_back();
      if (write.record) {
        store[write.schedule_key] = write;
      } else {
        store.erase(write.schedule_key);
      }
    }
    committed_ = commit.checkpoints.at(ours);
    scheduler_->commit_finished(CommitOutcome::stored, now_, store_offsets);
  }

  void operator()(const BackgroundRequest& background_request) { std::visit(*this, background_request); }

  void operator()(const Restore& restore) {
    Restored restored{restore.store_assignments.at(0), {}};
    for (const auto& [schedule_key, write] : store)
      restored.index.put(
          {schedule_key, {}, write.name, static_cast<std::uint32_t>(memory_footprint(*write.record))});
    scheduler_->restored(std::move(restored), now_);
  }

  void operator()(const Load& load) {
    for (const ScheduleEntry& entry : load.entries)
      scheduler_->loaded({load.store_assignment, entry.schedule_key, store.at(entry.schedule_key).record});
  }

  void operator()(const ListEndOffsets& /*sound*/) {
    EndOffsetsResult sounding{static_cast<std::int32_t>(logs.size())};
    for (int id = 0; const auto& log : logs) sounding.ends[PartitionId{id++}] = {std::ssize(log)};
    scheduler_->sounded(sounding, now_);
  }

  void operator()(const StartScan& look) { look_ = look; }
  void operator()(Pause /*pause*/) { paused_ = true; }
  void operator()(Resume /*resume*/) { paused_ = false; }
  void operator()(const auto& /*other*/) {}

 protected:
  SchedulerTest() { restart(); }

  void restart() {
    scheduler_ = std::make_unique<SchedulePolicy>(
        RouteSettings{.fence = {.settle = 10s, .recount_interval = 1s}, .hold_bytes = hold_bytes},
        header_format_, 20ms);
    scheduler_->assigned(ours, committed_);
    fetched_ = committed_.offset;
    look_ = {};
    paused_ = false;
  }

  void restart_as(Schedule schedule) {
    header_format_ = formats::header_format_of({.schedule = schedule});
    restart();
  }

  void write(const std::string& value, std::vector<Header> headers, std::size_t partition = 0) {
    std::vector<Record>& log = logs.at(partition);
    log.push_back({{std::ssize(log)}, now_.wall, "key", value, std::move(headers)});
  }

  void run_for(Duration length) {
    for (const SteadyTime end = now_.steady + length; now_.steady < end;) {
      do {
        while (const std::optional<Action> action = scheduler_->next_action(now_)) std::visit(*this, *action);
      } while (fetch() || look_out());
      const Duration wait =
          std::min(scheduler_->time_to_next_action(now_).value_or(length), end - now_.steady);
      ASSERT_GT(wait, 0s);
      now_ = {now_.wall + wait, now_.steady + wait};
    }
  }

  [[nodiscard]] PartitionStatus standing() const { return scheduler_->standing().at(0); }
  [[nodiscard]] bool watching() const { return !look_.from.empty(); }

  std::vector<std::vector<Record>> logs{1};
  std::optional<std::size_t> behind;
  std::map<ScheduleKey, StoreWrite> store;
  std::vector<std::string> sent;

 private:
  bool fetch() {
    if (paused_ || !scheduler_->takes_records(now_) || behind == 0U || fetched_.value == std::ssize(logs[0]))
      return false;
    scheduler_->fetched(ours, logs[0][static_cast<std::size_t>(fetched_.value++)], {}, now_);
    return true;
  }

  bool look_out() {
    for (std::size_t index = 0; index < look_.from.size(); ++index) {
      Offset& position = look_.from[index];
      if (behind == index || position.value == std::ssize(logs[index])) continue;
      const Record& record = logs[index][static_cast<std::size_t>(position.value++)];
      const formats::ScheduleRequest reading = header_format_.read(record);
      const auto partition = static_cast<PartitionId>(index);
      scheduler_->scan_result(
          {look_.scan_id,
           {{reading.name, partition, timestamp_of(record), reading.cancels, std::nullopt}},
           {{partition, position}}});
      return true;
    }
    return false;
  }

  formats::HeaderFormat header_format_ = formats::header_format_of({.schedule = Schedule::tarry});
  std::unique_ptr<SchedulePolicy> scheduler_;
  Now now_{WallTime{1'700'000'000s}, SteadyTime{1h}};
  Checkpoint committed_{.offset = {}, .store_partition = StorePartition{}};
  Offset fetched_;
  StartScan look_{};
  bool paused_ = false;
};

TEST_F(SchedulerTest, FiresByDueTimeThenOffsetAndNeverEarly) {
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

TEST_F(SchedulerTest, KeepsOnlyWhatIsDueSoonInMemory) {
  constexpr std::size_t records = 500;
  for (std::size_t i = 0; i < records; ++i) write(std::string(1000, 'x'), {{"tarry-delay", "20m"}});
  run_for(1min);
  EXPECT_EQ(std::tuple(standing().pending, standing().bytes), std::tuple(records, 0));
  run_for(18min);
  EXPECT_THAT(standing().bytes, testing::AllOf(testing::Gt(0), testing::Le(hold_bytes)));
  run_for(2min);
  EXPECT_EQ(sent.size(), records);
  EXPECT_THAT(store, IsEmpty());
}

TEST_F(SchedulerTest, CatchesUpBeforeItFiresWhatItRestored) {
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

TEST_F(SchedulerTest, DoesNotEraseAReplacementWithWhatItReplaced) {
  write("old", {{"tarry-delay", "5s"}, {"tarry-id", "a"}});
  run_for(1s);
  write("new", {{"tarry-delay", "4s"}, {"tarry-id", "a"}});
  run_for(1s);
  restart();
  run_for(5s);
  EXPECT_THAT(sent, ElementsAre("new"));
}

TEST_F(SchedulerTest, WaitsForACancelThatGrowthSentElsewhere) {
  write("cancelled", {{"tarry-delay", "30s"}, {"tarry-id", "a"}});
  write("kept", {{"tarry-delay", "30s"}, {"tarry-id", "b"}});
  run_for(3s);
  logs.resize(2);
  write("", {{"tarry-cancel", "a"}}, 1);
  behind = 1;
  restart();
  run_for(1min);
  EXPECT_THAT(sent, IsEmpty());
  EXPECT_TRUE(watching());
  behind.reset();
  run_for(10s);
  EXPECT_THAT(sent, ElementsAre("kept"));
  EXPECT_FALSE(watching());
}

TEST_F(SchedulerTest, KeepsACancelThatItReadBeforeItsRecord) {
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

TEST_F(SchedulerTest, KeepsAnUnreadableRecordUntilItIsCancelled) {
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

TEST_F(SchedulerTest, HeedsWhatAMistakenRouteCouldNotRead) {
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

}  // namespace
}  // namespace tarry::core
