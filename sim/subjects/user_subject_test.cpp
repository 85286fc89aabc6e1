// Verdicts on subjects that are not the engine: small forwarders as a user would write them.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <fstream>
#include <set>
#include <thread>

#include "sim/run/known_names.hpp"
#include "sim/run/run_fixture.hpp"
#include "sim/scenario/parse.hpp"
#include "sim/subjects/recipes/clients.hpp"
#include "tarry/sim.hpp"

namespace tarry::sim {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;

enum class Flaw : std::uint8_t {
  none,
  never_commits,
  commits_in_other_group,
  sleeps_after_takeover,
  rereads_after_takeover,
};

/// Returns false if the record will be read again.
bool take_over(recipes::Consumer& consumer, const rd_kafka_message_t& first_record, Flaw flaw) {
  if (flaw == Flaw::sleeps_after_takeover) std::this_thread::sleep_for(std::chrono::seconds{25});
  if (flaw != Flaw::rereads_after_takeover) return true;
  rd_kafka_message_t beginning = first_record;
  beginning.offset = 0;
  consumer.seek(beginning);
  return false;
}

/// Forwards each record as soon as it is read.
Subject forwarder(Flaw flaw) {
  return [flaw](const Config& config, const std::stop_token& stop) {
    Route route = config.routes.front();
    if (flaw == Flaw::commits_in_other_group) route.group = "mine";
    recipes::Producer producer{config.kafka, route};
    recipes::Consumer consumer{config.kafka, route, "earliest"};
    std::set<std::int32_t> partitions_seen;
    while (!stop.stop_requested()) {
      const recipes::Message message = consumer.poll(std::chrono::milliseconds{100});
      if (!message) continue;
      const bool is_takeover = partitions_seen.insert(message->partition).second && message->offset > 0;
      if (is_takeover && !take_over(consumer, *message, flaw)) continue;
      if (producer.forward(*message) && flaw != Flaw::never_commits) consumer.commit(*message);
    }
  };
}

class UserSubjectTest : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    add_subject("correct", forwarder(Flaw::none));
    add_subject("never-commits", forwarder(Flaw::never_commits));
    add_subject("other-group", forwarder(Flaw::commits_in_other_group));
    add_subject("sleeps", forwarder(Flaw::sleeps_after_takeover));
    add_subject("rereads", forwarder(Flaw::rereads_after_takeover));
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

  /// One instance forwards records for a while. Then the fault takes it away, and another takes over.
  static Scenario takeover_for(const std::string& subject, const std::string& fault_kind) {
    const std::string text = R"(
      instances = 1
      topic = { name = "in", partitions = 1 }
      route = { from = "in", to = "out" }
      expect = { late = "2s" }
      workload = { topic = "in", records = 20, rate = 0.2 }
      [[fault]]
      at = "42s"
      for = "1s"
      instance = 1
      kind = ")" + fault_kind +
                             '"';
    return parse_scenario(text, "", known_names(), {.subject = subject});
  }

  static Result run(const Scenario& scenario) {
    Result outcome = run_and_wait({.scenario = &scenario});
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

TEST_F(UserSubjectTest, ARebalanceExcusesATakeoverButNotASleepAfterIt) {
  for (const char* fault : {"leave", "crash"}) {
    EXPECT_THAT(run(takeover_for("correct", fault)).violations, IsEmpty()) << fault;
    EXPECT_THAT(run(takeover_for("sleeps", fault)).violations, ElementsAre(is_check("late"))) << fault;
  }
}

TEST_F(UserSubjectTest, ACrashDoesNotExplainRepeatsOfCommittedRecords) {
  EXPECT_THAT(run(takeover_for("rereads", "crash")).violations, ElementsAre(is_check("duplicate")));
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

TEST(LinkedInSubject, KeepsItsDataFolderThroughACrashAndShowsItToTheInvariant) {
  add_subject("notes-starts", [](const Config& /*config*/, const std::stop_token& stop) {
    std::ofstream{data_folder() / "starts", std::ios::app} << "started\n";
    while (!stop.stop_requested()) std::this_thread::sleep_for(std::chrono::seconds{1});
  });
  const Scenario scenario = parse_scenario(R"(
      subject = "notes-starts"
      route = { from = "in" }
      workload = { topic = "in", records = 3 }
      fault = { at = "5s", kind = "crash", instance = 1, for = "1s" }
      expect = { checks = ["custom"], command = ["sh", "-c", 'cat "$0"/data/1/starts "$0"/topics/in.jsonl | wc -l; false'] })",
                                           "", known_names());
  const std::vector<props::Violation> violations = run_and_wait({.scenario = &scenario}).violations;
  EXPECT_THAT(violations, ElementsAre(Field(&props::Violation::example, "5")));
}

}  // namespace
}  // namespace tarry::sim
