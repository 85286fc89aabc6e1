#include "props/checks/checks_fixture.hpp"

namespace tarry::props {
namespace {

TEST_F(Checks, ADeadLetterMustBeExpectedExplainedAndRetriedLongEnough) {
  const auto failed_if_given_up = [&](Instant t, const char* key, std::size_t count) {
    clear_history();
    spec.dead_lettered = count;
    fault(0s, never, {.fails_sends = true}).key = key;
    produce(0);
    deliver(0, t).dead_letter = true;
    return failed_checks();
  };
  spec.routes[0].min_retry_time = 20s;
  EXPECT_THAT(failed_if_given_up(50s, "k", 1), IsEmpty());
  EXPECT_THAT(failed_if_given_up(50s, "k", 0), ElementsAre("give-up"));
  EXPECT_THAT(failed_if_given_up(50s, "other", 1), ElementsAre("give-up"));
  EXPECT_THAT(failed_if_given_up(50s - 1us, "k", 1), ElementsAre("give-up"));
}

TEST_F(Checks, ADropNeedsACauseAndARecordThatShouldBeGivenUpIsNotHeld) {
  spec.routes[0].gives_up = true;
  produce(0);
  add(Dropped{31s, RecordId{0}, "r"});
  EXPECT_THAT(failed_checks(), ElementsAre("give-up"));
  fault(0s, never, {.fails_sends = true, .refuses_permanently = true});
  EXPECT_THAT(failed_checks(), IsEmpty());
  produce(1);
  EXPECT_THAT(failed_checks(), ElementsAre("loss"));
}

}  // namespace
}  // namespace tarry::props
