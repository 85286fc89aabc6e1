#include "props/checks/checks_fixture.hpp"

namespace tarry::props {
namespace {

TEST_F(Checks, EarlyByAMicrosecondIsEarlyEvenBehindAnObstacle) {
  outage(25s, 35s);
  EXPECT_THAT(failed_if_delivered(30s, 30s), IsEmpty());
  EXPECT_THAT(failed_if_delivered(30s, 30s - 1us), ElementsAre("early"));
}

TEST_F(Checks, AFastClockLetsItsOwnInstanceBeEarlyByExactlyTheJump) {
  add(ClockOff{25s, 35s, 1, 2s});
  EXPECT_THAT(failed_if_delivered(30s, 28s), IsEmpty());
  EXPECT_THAT(failed_if_delivered(30s, 28s - 1us), ElementsAre("early"));
  EXPECT_THAT(failed_if_delivered(30s, 28s, 2), ElementsAre("early"));
  EXPECT_THAT(failed_if_delivered(37s, 35001ms), IsEmpty());
  EXPECT_THAT(failed_if_delivered(38s, 37s), ElementsAre("early"));
  EXPECT_THAT(failed_if_delivered(30s, 31s), ElementsAre("late"));
}

TEST_F(Checks, AHandlerThatIsCalledEarlyIsEarlyHoweverLongItTakes) {
  produce(0);
  deliver(0, 30s).started = 30s;
  EXPECT_THAT(failed_checks(), IsEmpty());
  clear_history();
  produce(0);
  deliver(0, 30s).started = 29s;
  EXPECT_THAT(failed_checks(), ElementsAre("early"));
}

}  // namespace
}  // namespace tarry::props
