#include "sim/scenario/parse.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "sim/scenario/print.hpp"

namespace tarry::sim {
namespace {

using namespace std::chrono_literals;
using testing::StartsWith;

/// The smallest valid scenario. It has six lines, and ends inside its `[[workload]]` table.
const std::string minimal = "[[route]]\nfrom = 'in'\nto = 'out'\n[[workload]]\ntopic = 'in'\nrecords = 5\n";

Scenario parse(const std::string& text) {
  return parse_scenario(text, "s.toml",
                        {.subjects = {"tarry"}, .checks = {"early", "late", "loss", "order", "custom"}});
}

/// Returns the parser's error message.
std::string refusal(const std::string& text) {
  try {
    parse(text);
  } catch (const ConfigError& error) {
    return error.what();
  }
  return "accepted";
}

/// The fault's table is on line 7, and `keys` start on line 9.
std::string fault_refusal(const std::string& keys) {
  return refusal(minimal + "[[fault]]\nat = '20s'\n" + keys);
}

TEST(ScenarioFile, HasTheDocumentedDefaults) {
  const Scenario scenario = parse(minimal);
  EXPECT_EQ(scenario.topics, (std::vector<Topic>{{"in", 4}, {"out", 4}}));
  EXPECT_EQ(scenario.workloads,
            (std::vector<Workload>{{.topic = "in", .records = 5, .keys = 100, .start = 10s, .size = 100}}));
  EXPECT_EQ(std::tuple(scenario.instances, scenario.brokers, scenario.latency, scenario.expect.late),
            std::tuple(1, 3, 500us, 20ms));
  EXPECT_EQ(wait_after_faults(scenario), 143s);
}

TEST(ScenarioFile, SortsFaultsAndAcceptsAnyCaseAndQuotedNumbers) {
  const Scenario scenario = parse(minimal + R"(
    [[fault]]
    at = "30 seconds"
    kind = "Crash"
    instance = "2"
    [[fault]]
    at = "PT20S"
    kind = "JOIN")");
  EXPECT_EQ(scenario.faults,
            (std::vector<Fault>{{.at = 20s, .kind = "join"}, {.at = 30s, .kind = "crash", .instance = 2}}));
}

TEST(ScenarioFile, RefusesABadFaultWithItsLineAndCause) {
  EXPECT_THAT(fault_refusal("kind = 'crahs'"),
              StartsWith(R"(s.toml:9: unknown kind "crahs"; did you mean "crash"?)"));
  EXPECT_EQ(fault_refusal("kind = 'crash'\ninstanse = 1"),
            R"(s.toml:10: unknown key "instanse"; did you mean "instance"?)");
  EXPECT_EQ(fault_refusal("kind = 'freeze'\ninstance = 1"), R"(s.toml:7: a freeze fault needs "for")");
  EXPECT_THAT(fault_refusal("kind = 'join'\nbroker = 1"),
              StartsWith(R"(s.toml:10: a join fault has no "broker")"));
  EXPECT_THAT(fault_refusal("kind = 'crash'\ninstance = 2"),
              StartsWith("s.toml:10: there is no instance 2 at 20s"));
  EXPECT_THAT(fault_refusal("kind = 'broker-restart'\nbroker = 4\nfor = '1s'"),
              StartsWith("s.toml:10: there is no broker 4"));
  EXPECT_EQ(fault_refusal("kind = 'sink-fail'\nroute = 'inn'"),
            R"(s.toml:10: there is no route "inn"; did you mean "in"?)");
  EXPECT_THAT(fault_refusal("kind = 'sink-fail'\nprobability = 30"),
              StartsWith("s.toml:10: probability must be a number from 0 to 1"));
  EXPECT_EQ(fault_refusal("kind = 'expand'\ntopic = 'in'\npartitions = 4"),
            R"(s.toml:11: "in" has 4 partitions by then, and a topic can only grow)");
}

TEST(ScenarioFile, RefusesWhatCouldNotBeJudgedOrSimulated) {
  EXPECT_THAT(refusal("[[route]]\nfrom = 'in'\nto = 'out'"), StartsWith("s.toml:1: no [[workload]]"));
  EXPECT_THAT(refusal(minimal + "[expect]\nviolations = ['los']"),
              StartsWith(R"(s.toml:8: unknown violations "los"; did you mean "loss"?)"));
  EXPECT_THAT(refusal(minimal + "[kafka]\ntest.mock.num.brokers = 1"),
              StartsWith("s.toml:8: test.mock.num.brokers cannot be simulated"));
  EXPECT_THAT(
      refusal(minimal + "[[fault]]\nkind = 'delay-request'\nat = '1s'\nfor = '1s'\nrequest = 'EndTx'"),
      StartsWith(R"(s.toml:11: the request "EndTx" cannot be delayed; did you mean "EndTxn"?)"));
  EXPECT_THAT(refusal(minimal + "[[fault]]\nkind = 'quota'\nat = '1s'\nfor = '1s'\nrate = 0"),
              StartsWith("s.toml:11:"));
  EXPECT_THAT(refusal(minimal + "kafka = { acks = 0 }"), StartsWith("s.toml:7: acks = 0 is refused"));
  EXPECT_THAT(refusal("config = 'absent.toml'"), StartsWith("s.toml:1: there is no file"));
}

TEST(ScenarioFile, AllowsWorkloadDelaysOnlyInTheSourceOfAScheduleRoute) {
  const std::string scheduled =
      "route = { from = 'in', to = 'out', schedule = 'tarry' }\n[[workload]]\ntopic = 'in'\nrecords = 5\n";
  EXPECT_EQ(parse(scheduled + "delay = ['-1s', '2h']").workloads.at(0).delay, (DelayRange{-1s, 2h}));
  EXPECT_EQ(parse(scheduled + "delay = '2h'").workloads.at(0).delay, (DelayRange{2h, 2h}));
  EXPECT_EQ(refusal(scheduled + "delay = ['2h', '1s']"), "s.toml:5: the shorter delay comes first");
  EXPECT_EQ(refusal(scheduled + "cancel = 0.5"), "s.toml:5: cancel needs a `delay`");
  EXPECT_THAT(refusal(minimal + "delay = '1s'"),
              StartsWith("s.toml:7: delay is for a topic that a route with"));
}

TEST(ScenarioFile, DropsTheAddressAndSecretsOfATarget) {
  const std::string route = "[[route]]\nfrom = 'b'\nto = ";
  const Scenario scenario =
      parse(minimal + route + "'HTTPS://u:${UNSET}@h/p'\nhttp.headers.A = 'b'\ntls.ca = 'absent'");
  const Route& read = scenario.config.routes.at(1);
  EXPECT_EQ(std::tuple(read.to, read.http, read.tls), std::tuple("http://peer", Http{}, Tls{}));
  EXPECT_THAT(refusal(minimal + route + "'amqp://h:port'"), StartsWith("s.toml:9: `to` is not a URL"));
}

TEST(ScenarioFile, ATopicMayComeBackSmallerButCannotGrowWhileItIsDeleted) {
  const std::string deleted =
      minimal +
      "[[fault]]\nkind = 'recreate'\ntopic = 'in'\nat = '5s'\nfor = '5s'\npartitions = 1\n"
      "[[fault]]\nkind = 'expand'\ntopic = 'in'\npartitions = 2\n";
  EXPECT_EQ(parse(deleted + "at = '10s'").faults.size(), 2);
  EXPECT_THAT(refusal(deleted + "at = '9s'"), testing::HasSubstr("keeps it deleted until 10s"));
}

TEST(ScenarioFile, RefusesWhatIsPastALimit) {
  for (const char* tail :
       {"start = '1000d'", "rate = 0.000001", "size = '1GiB'", "[cluster]\nbrokers = 1000",
        "[[topic]]\nname = 'x'\npartitions = 100000", "[[workload]]\ntopic = 'in'\nrecords = 5000000"}) {
    EXPECT_THAT(refusal(minimal + tail), testing::MatchesRegex("s.toml:[789]: .*(limit|from 1 to).*"))
        << tail;
  }
}

TEST(ScenarioFile, AProgramsScenarioSurvivesPrinting) {
  const Scenario scenario = parse(R"(
    command = ["sh", "-c", 'echo "$A"']
    env = { A = "007", B = 7 }
    route = [{ from = "in", group = "g" }, { from = "other", to = "out", group = "g" }]
    workload = { topic = "in", records = 5, value = '{"a": "{id}"}', headers = { h = "v" }, size = [1, "1KiB"], outputs = 0 }
    expect = { command = ["true"], folder = "/" })");
  EXPECT_EQ(scenario.command.value_or(Command{}).folder, std::filesystem::current_path());
  EXPECT_EQ(parse(to_toml(scenario)), scenario);
  EXPECT_EQ(parse(to_toml(scenario, std::filesystem::current_path())), scenario);
}

TEST(ScenarioFile, HoldsAProgramToLateOnlyWithABound) {
  const std::string program = "command = ['app']\n" + minimal;
  EXPECT_THAT(parse(program).expect.checks, testing::ElementsAre("early", "loss", "order"));
  EXPECT_THAT(parse(program + "[expect]\nlate = '1s'").expect.checks, testing::IsEmpty());
  EXPECT_EQ(parse(program + "[expect]\nlate_max = '9s'").expect.late, 9s);
}

TEST(ScenarioFile, RefusesABadCommandOrWorkloadContent) {
  EXPECT_THAT(refusal("command = []\n" + minimal), StartsWith("s.toml:1: command is a program"));
  EXPECT_THAT(refusal("command = ['a']\nsubject = 'tarry'\n" + minimal),
              StartsWith("s.toml:2: a scenario has either"));
  EXPECT_THAT(refusal("command = ['a']\nfolder = 'absent'\n" + minimal),
              StartsWith("s.toml:2: there is no folder"));
  EXPECT_THAT(refusal("env = { 'A=B' = 'c' }\n" + minimal), StartsWith(R"(s.toml:1: "A=B" cannot be)"));
  EXPECT_EQ(refusal(minimal + "size = [9, 1]"), "s.toml:7: the smaller size comes first");
  EXPECT_THAT(refusal(minimal + "outputs = -1"), StartsWith("s.toml:7: outputs must be"));
  EXPECT_THAT(refusal(minimal + "[[route]]\nfrom = 'b'"), testing::HasSubstr("to"))
      << "the engine needs a target";
}

}  // namespace
}  // namespace tarry::sim
