#include "engine/testing/route_fixture.hpp"

namespace tarry::core {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class Commands : public RouteFixture {
 protected:
  using Kind = RouteCommand::Kind;

  void SetUp() override {
    start(settings);
    ASSERT_THAT(at(0s), ElementsAre("read commands"));
  }

  static RecordedCommand command(std::int64_t position, Kind kind, std::int64_t offset = 0,
                                 Duration timestamp = 0s) {
    return {{{position}, {}},
            {kind, partition, {.offset = {offset}, .timestamp = Timestamp{timestamp / 1ms * 1ms}}}};
  }
  void read_topic(std::vector<RecordedCommand> commands = {}, std::uint64_t number = 1) {
    handle(CommandsRead{number, true, std::move(commands)});
  }
  void give(const RecordedCommand& next) { handle(CommandsRead{1, false, {next}}); }

  RouteSettings settings{.memory_budget = 1 << 20, .reads_commands = true, .has_dead_letter_topic = true};
};

TEST_F(Commands, NothingIsSentBeforeTheTopicHasBeenRead) {
  fetch(0);
  EXPECT_THAT(at(1s), IsEmpty());
  read_topic();
  EXPECT_THAT(at(1s), ElementsAre("send 0"));
}

TEST_F(Commands, APauseIsConfirmedOnlyOnceNoSendIsInFlight) {
  read_topic();
  send({0});
  give(command(0, Kind::pause));
  fetch(1);
  EXPECT_THAT(at(10s), ElementsAre("log", "commit 0 after command 0 but for 0"));
  finish_commit();
  EXPECT_THAT(at(11s), ElementsAre("cancel sends"));
  requeue(0);
  EXPECT_THAT(at(11s), ElementsAre("commit 0 after command 0"));
  finish_commit();
  give(command(1, Kind::resume));
  EXPECT_THAT(at(12s), ElementsAre("log", "send 0", "send 1", "commit 0 after command 1"));
}

TEST_F(Commands, ANewOwnerReadsAsFarAsTheLastOneHad) {
  read_topic();
  handle(PartitionsLost{{partition}});
  assign(partition, Checkpoint{.offset = {0}, .commands = CommandProgress{command(0, Kind::pause).position}});
  fetch(0);
  EXPECT_THAT(at(1s), ElementsAre("read commands"));
  read_topic({command(0, Kind::pause)}, 2);
  EXPECT_THAT(at(1s), ElementsAre("log"));
  EXPECT_TRUE(route->is_paused());
}

TEST_F(Commands, ACommandOfADeletedTopicHoldsNothingUpForLong) {
  read_topic();
  handle(PartitionsLost{{partition}});
  assign(partition, Checkpoint{.offset = {0}, .commands = CommandProgress{{{57}, {}}}});
  fetch(0);
  EXPECT_THAT(at(1s), ElementsAre("read commands"));
  read_topic({}, 2);
  EXPECT_THAT(at(1s), ElementsAre("send 0", "commit 0"));
}

TEST_F(Commands, ASkipEndsTheBackoffAndItsSuccessorWaitsForTheCommit) {
  read_topic();
  send({0});
  finish_send(0, SendOutcome::refused);
  fetch(1);
  give(command(0, Kind::skip, 0));
  EXPECT_THAT(at(10s), ElementsAre("log", "log", "send 0 as a dead letter",
                                   "commit 0 after command 0 but for 0, did 0"));
  finish_commit();
  acknowledge(0);
  EXPECT_THAT(at(10s), ElementsAre("commit 1 after command 0, did 0"));
  finish_commit();
  EXPECT_THAT(at(10s), ElementsAre("send 1"));
}

TEST_F(Commands, ASkipThatADeliveryOvertakesIsNotReportedAsEffective) {
  read_topic();
  send({0});
  give(command(0, Kind::drop, 0));
  acknowledge(0);
  EXPECT_THAT(at(10s), ElementsAre("log", "commit 1 after command 0"));
}

TEST_F(Commands, ADropCallsBackTheDeadLetterOfARouteThatMakesCalls) {
  settings.dispatch.concurrency = 4;
  start(settings);
  read_topic({command(0, Kind::skip, 0)});
  fetch(0);
  EXPECT_THAT(at(10s), testing::Contains("send 0 as a dead letter"));
  give(command(1, Kind::drop, 0));
  EXPECT_THAT(at(11s), testing::Contains("cancel dead letters"));
}

TEST_F(Commands, ASendThatKafkaDoesNotAnswerIsInTheCommitsUntilItEnds) {
  read_topic();
  send({0, 1});
  EXPECT_THAT(at(20s), IsEmpty());
  EXPECT_THAT(at(22s), ElementsAre("commit 0 waiting for 0"));
  finish_commit();
  EXPECT_THAT(at(30s), IsEmpty());
  acknowledge(0);
  EXPECT_THAT(at(31s), ElementsAre("commit 1"));
}

TEST_F(Commands, ASkipSparesARecordOfAnotherTopicAtTheSameOffset) {
  read_topic({command(0, Kind::drop, 0, 5s)});
  fetch(0, 6s);
  EXPECT_THAT(at(10s), testing::Contains("send 0"));
}

TEST_F(Commands, ARateSpacesSendsOutAndAnIdleTimeEarnsNoBurst) {
  start({.memory_budget = 1 << 20, .rate = 2});
  for (const std::int64_t offset : {0, 1, 2}) fetch(offset);
  EXPECT_THAT(at(1h), ElementsAre("send 0"));
  EXPECT_EQ(route->time_to_next_action(now), 490ms);
  EXPECT_THAT(at(1h + 490ms), ElementsAre("send 1"));
  EXPECT_THAT(at(1h + 989ms), IsEmpty());
}

}  // namespace
}  // namespace tarry::core
