// Verdicts on subjects that are not the engine: small forwarders as a user would write them.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "sim/run/known_names.hpp"
#include "sim/run/runner.hpp"
#include "sim/scenario/parse.hpp"
#include "sim/subjects/recipes/clients.hpp"
#include "tarry/sim.hpp"

namespace tarry::sim {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;

enum class Commits : std::uint8_t { each_record, never, in_other_group };

/// Forwards each record as soon as it is read.
Subject forwarder(Commits commits) {
  return [commits](const Config& config, const std::stop_token& stop) {
    Route route = config.routes.front();
    if (commits == Commits::in_other_group) route.group = "mine";
    recipes::Producer producer{config.kafka, route};
    recipes::Consumer consumer{config.kafka, route, "earliest"};
    while (!stop.stop_requested()) {
      const recipes::Message message = consumer.poll(std::chrono::milliseconds{100});
      if (message && producer.forward(*message) && commits != Commits::never) consumer.commit(*message);
    }
  };
}

class UserSubjectTest : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    add_subject("correct", forwarder(Commits::each_record));
    add_subject("never-commits", forwarder(Commits::never));
    add_subject("other-group", forwarder(Commits::in_other_group));
  }

  /// `more` continues the scenario inside its workload's table.
  static Scenario scenario_for(const std::string& subject, const std::string& more = "") {
    const std::string text = R"(
      route = { from = "in", to = "out" }
      expect = { late = "2s" }
      [[workload]]
      topic = "in"
      records = 20
      rate = 5
      )" + more;
    return parse_scenario(text, "", known_names(), {.subject = subject});
  }

  static Result run(const Scenario& scenario) {
    Result outcome;
    Runner runner{1};
    runner.run_once({.scenario = &scenario}, [&](const Result& result) { outcome = result; });
    runner.finish();
    EXPECT_EQ(outcome.stats.delivered, 20) << outcome.error;
    return outcome;
  }
};

auto is_check(const std::string& name) { return Field(&props::Violation::check, name); }

TEST_F(UserSubjectTest, AForwarderWithNoDelayIsNotEarlyWhenTimestampsAreAhead) {
  EXPECT_THAT(run(scenario_for("correct", "skew = '1s'")).violations, IsEmpty());
}

TEST_F(UserSubjectTest, AForwarderThatNeverCommitsFails) {
  EXPECT_THAT(run(scenario_for("never-commits")).violations, ElementsAre(is_check("commit")));
}

TEST_F(UserSubjectTest, TheRunOutlastsALongCommitLag) {
  Scenario scenario = scenario_for("never-commits");
  scenario.expect.commit_lag = std::chrono::minutes{10};
  EXPECT_THAT(run(scenario).violations, ElementsAre(is_check("commit")));
}

TEST_F(UserSubjectTest, AForwarderInAnotherGroupFailsAndIsToldWhichGroupItUsed) {
  const Result result = run(scenario_for("other-group"));
  ASSERT_THAT(result.violations, ElementsAre(is_check("commit")));
  EXPECT_THAT(result.violations.front().example, HasSubstr(R"(commits in the group "mine")"));
}

TEST_F(UserSubjectTest, PropertiesThatTheEngineRefusesReachOnlyTheSubject) {
  const std::string properties = R"(
    producer = "tarry"
    [kafka]
    "enable.auto.commit" = true
    "auto.offset.reset" = "latest"
    "partitioner" = "random")";
  EXPECT_THROW(scenario_for("tarry", properties), ConfigError);
  Scenario scenario = scenario_for("correct", properties);
  EXPECT_EQ(scenario.config.kafka.at("enable.auto.commit"), "true");
  EXPECT_THAT(properties_of(scenario.workloads.front(), scenario), IsEmpty());
  scenario.expect.checks = {"loss", "commit"};
  EXPECT_EQ(run(scenario).verdict, Verdict::pass);
}

TEST_F(UserSubjectTest, AMisspeltPropertyOrABadValueIsStillRefused) {
  EXPECT_THROW(scenario_for("correct", "[kafka]\n'enable.auto.comit' = true"), ConfigError);
  EXPECT_THROW(scenario_for("correct", "[kafka]\n'auto.offset.reset' = 'newest'"), ConfigError);
  EXPECT_THROW(scenario_for("correct", "[kafka]\n'group.id' = 'mine'"), ConfigError);
}

}  // namespace
}  // namespace tarry::sim
