#include "sim/explore/explore.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <condition_variable>
#include <mutex>
#include <set>
#include <sstream>
#include <thread>

#include "sim/explore/assumptions.hpp"
#include "sim/explore/bounds.hpp"
#include "sim/explore/generate.hpp"
#include "sim/explore/guided_search.hpp"
#include "sim/explore/root_cause.hpp"
#include "sim/run/known_names.hpp"
#include "sim/scenario/engine_settings.hpp"
#include "sim/scenario/fault_kinds.hpp"
#include "sim/scenario/parse.hpp"
#include "sim/scenario/print.hpp"
#include "sim/subjects/recipes/clients.hpp"
#include "tarry/sim.hpp"

namespace tarry::sim {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class Explore : public testing::Test {
 protected:
  void SetUp() override { fs::create_directories(folder); }
  void TearDown() override { fs::remove_all(folder); }

  Failure first_failure(const std::string& name, Subject subject) {
    add_subject(name, std::move(subject));
    const ExploreReport report =
        explore({.runs = 1, .subject = name, .out = folder}, [&](const ExploreReport& so_far) {
          EXPECT_EQ(load_scenario(so_far.failures.at(0).file, known_names()), so_far.failures.at(0).scenario);
        });
    return report.failures.at(0);
  }

  fs::path folder = testing::TempDir() + "tarry-explore-" + std::to_string(getpid());
};

TEST(Assumptions, AnExpansionPrecedesTheFirstStartOnlyIfEnoughKeysShowIt) {
  using namespace std::chrono_literals;
  const auto expands_at = [](std::int64_t keys) {
    Scenario scenario;
    scenario.config.routes = {{.from = "in", .to = "out"}};
    scenario.workloads = {{.topic = "in", .records = 20, .keys = keys, .start = 1s}};
    scenario.faults = {{.at = 0s, .kind = "isolate", .lasts = 10s},
                       {.at = 6s, .kind = "expand", .topic = "in"}};
    meet_assumptions(scenario, /*keep_config=*/false);
    return scenario.faults.back().at;
  };
  EXPECT_EQ(expands_at(9), 6s);
  EXPECT_GT(expands_at(8), 1min);
}

TEST_F(Explore, KeepsBothTracesOfARunThatDiffersWhenRepeated) {
  const Failure failure =
      first_failure("nondeterministic", [](const Config& config, const std::stop_token& stop) {
        std::this_thread::sleep_for(Duration{getpid()});
        const recipes::Producer producer{config.kafka, config.routes.front()};
        std::mutex mutex;
        std::unique_lock lock{mutex};
        std::condition_variable_any{}.wait(lock, stop, [] { return false; });
      });
  EXPECT_EQ(failure.check, "determinism");
  EXPECT_THAT(failure.example, HasSubstr(" sends "));
  EXPECT_GT(fs::file_size(folder / "determinism-1.first.trace"), 0);
  EXPECT_GT(fs::file_size(folder / "determinism-1.second.trace"), 0);
}

TEST_F(Explore, ReportsASpinningThreadAsAHarnessError) {
  const Failure failure =
      first_failure("spinning", [](const Config& /*config*/, const std::stop_token& /*stop*/) {
        while (std::chrono::steady_clock::now().time_since_epoch().count() > 0) {
        }
      });
  EXPECT_EQ(failure.check, "harness");
  EXPECT_THAT(failure.example, testing::ContainsRegex("the thread \"main\" of instance [0-9] spins"));
}

TEST_F(Explore, FailsASubjectThatThrows) {
  add_subject("throwing", [](const Config& /*config*/, const std::stop_token& /*stop*/) {
    throw std::runtime_error{"no"};
  });
  const ExploreReport report =
      explore({.runs = 1, .subject = "throwing", .out = folder}, [](const ExploreReport& /*so_far*/) {});
  EXPECT_THAT(report.failures,
              testing::Contains(testing::Field(&Failure::example, HasSubstr("stopped on an error: no"))));
}

TEST(RootCause, NumbersOnlyTheFaultsThatWouldReadAlike) {
  using std::chrono::seconds;
  const std::vector<Fault> faults{{.at = seconds{1}, .kind = "crash", .instance = 1},
                                  {.at = seconds{2}, .kind = "freeze", .lasts = seconds{3}, .instance = 1},
                                  {.at = seconds{2}, .kind = "freeze", .lasts = seconds{9}, .instance = 1}};
  EXPECT_EQ(describe_fault(faults, 0), "crash of instance 1 at 1s");
  EXPECT_EQ(describe_fault(faults, 1), "freeze of instance 1 at 2s (fault 2)");
  EXPECT_EQ(describe_fault(faults, 2), "freeze of instance 1 at 2s (fault 3)");
}

TEST(Generator, UsesEveryFeature) {
  std::set<std::string> lines;
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    std::istringstream text{to_toml(generate_scenario(Seed{seed}))};
    for (std::string line; std::getline(text, line);) lines.insert(line);
  }
  for (const char* feature :
       {"[[handler]]", "concurrency", "max_attempts", "give_up_after", "dead_letter =", "\"drop\"",
        "\"crc32\"", "\"fnv1a\"", "recreate", "settle", "exactly-once", "transactional", "aborts",
        "\"reject\"", "key = ", "over = ", "producer = \"tarry\""}) {
    EXPECT_THAT(lines, testing::Contains(HasSubstr(feature)));
  }
}

/// What the scenario asks that only the engine can do, or nothing.
std::string beyond_an_ordinary_consumer(const Scenario& scenario) {
  const std::vector<Route>& routes = scenario.config.routes;
  if (routes.back().from == routes.front().to) return "a chain of routes";
  for (const Fault& fault : scenario.faults) {
    if (fault.kind == "sink-fail" && !fault.lasts) return "a target that fails for ever";
    if (fault.kind != "expand") continue;
    for (const Route& route : routes) {
      if (fault.topic == route.from && route.ordering == Ordering::key)
        return "key order as the source grows";
      if (fault.topic == route.to && route.ordering != Ordering::none) return "order as the target grows";
    }
  }
  return "";
}

TEST(Generator, AsksOfAnotherSubjectOnlyWhatAnOrdinaryConsumerCanDo) {
  Config own;
  add_validated_route(own.routes, {.from = "in", .to = "out"});
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    EXPECT_EQ(beyond_an_ordinary_consumer(generate_scenario(Seed{seed}, {.basic_only = true})), "") << seed;
    const Scenario with_own_routes = generate_scenario(Seed{seed}, {.config = own, .basic_only = true});
    EXPECT_EQ(beyond_an_ordinary_consumer(with_own_routes), "") << seed;
    EXPECT_EQ(with_own_routes.config, own) << seed;
  }
}

TEST(Bounds, AllowForTheCallOfAScheduleThatAnOperatorAdds) {
  Scenario scenario;
  add_validated_route(scenario.config.routes,
                      {.from = "in", .to = "handler:work", .schedule = Schedule::tarry});
  scenario.topics = {{"in", 1}, {scenario.config.routes.front().store, 1}};
  scenario.handlers = {{"work", std::chrono::seconds{1}}};
  scenario.workloads = {{.topic = "other", .records = 1}};
  const Duration without = expectations_for(scenario).late;
  scenario.faults = {{.kind = "command", .run = "schedules add --delay 2s"}};
  EXPECT_EQ(expectations_for(scenario).late - without, std::chrono::seconds{1});
}

TEST(Bounds, AllowForTheRecordsThatARedriveMakesReadyTogether) {
  Scenario scenario;
  add_validated_route(scenario.config.routes, {.from = "in", .to = "handler:work", .dead_letter = "dead"});
  scenario.topics = {{"in", 1}, {"dead", 1}};
  scenario.handlers = {{"work", std::chrono::milliseconds{100}}};
  scenario.workloads = {{.topic = "in", .records = 100, .start = std::chrono::seconds{10}, .rate = 1}};
  const Duration without = expectations_for(scenario).late;
  scenario.faults = {{.at = std::chrono::seconds{30}, .kind = "command", .run = "redrive"}};
  EXPECT_EQ(expectations_for(scenario).late - without, std::chrono::seconds{2});
}

/// The scenarios that a search chooses, if every other one of its first hundred runs reaches something new.
std::vector<Scenario> chosen_scenarios(const ExploreOptions& options) {
  const SearchSpace space{options};
  GuidedSearch search{space, {}};
  std::vector<Scenario> chosen;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    const Scenario& scenario = chosen.emplace_back(search.choose(Seed{seed}));
    if (seed < 100) search.learn(scenario, {{std::to_string(seed / 2)}, {std::chrono::hours{1}}});
  }
  return chosen;
}

TEST(GuidedSearch, AimsFaultsAtObservedEventsUnderTheSeedThatShowedThem) {
  const std::vector<Scenario> chosen = chosen_scenarios({});
  const auto aims_at_event = [](const Scenario& scenario) {
    return static_cast<std::uint64_t>(scenario.seed) < 100 &&
           std::ranges::any_of(
               scenario.faults,
               [](const Fault& fault) {
                 return std::chrono::abs(fault.at - std::chrono::hours{1}) <= std::chrono::seconds{3};
               });
  };
  EXPECT_GT(std::count_if(chosen.begin() + 100, chosen.end(), aims_at_event), 20);
}

TEST(GuidedSearch, StaysWithinWhatWasAsked) {
  for (const Scenario& scenario : chosen_scenarios({.fault_kinds = {"crash", "expand"}})) {
    EXPECT_THAT(scenario.faults,
                testing::Each(testing::Field(&Fault::kind, testing::AnyOf("crash", "expand"))));
  }
  add_subject("ordinary", [](const Config& /*config*/, const std::stop_token& /*stop*/) {});
  for (const Scenario& scenario : chosen_scenarios({.subject = "ordinary"}))
    EXPECT_EQ(beyond_an_ordinary_consumer(scenario), "") << to_toml(scenario);
}

TEST(Generator, UsesEveryFaultKind) {
  std::set<std::string> kinds;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    for (const Fault& fault : generate_scenario(Seed{seed}).faults) kinds.insert(fault.kind);
  }
  EXPECT_EQ(kinds.size(), fault_kinds().size());
}

}  // namespace
}  // namespace tarry::sim
