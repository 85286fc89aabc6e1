// A transactional producer can be fenced just as it commits, and then does not learn whether the commit took
// place. The engine must still deliver each record exactly once.

#include <gtest/gtest.h>

#include <map>

#include "sim/faults/simulated_testbed.hpp"
#include "sim/run/known_names.hpp"
#include "sim/run/run_log.hpp"
#include "sim/scenario/parse.hpp"
#include "sim/subjects/engine_probes.hpp"

namespace tarry::sim {
namespace {

/// Answers every seventh commit as if its producer were fenced, with or without carrying it out.
class FenceEverySeventhCommit final : public FaultHook {
 public:
  explicit FenceEverySeventhCommit(bool carried_out) : carried_out_{carried_out} {}

  Error before_end_transaction(Connection& /*connection*/) override {
    return carried_out_ ? Error::none : count();
  }
  Error after_end_transaction(Connection& /*connection*/, std::string_view /*transactional_id*/) override {
    return carried_out_ ? count() : Error::none;
  }

 private:
  Error count() { return ++commits_ % 7 == 0 ? Error::invalid_producer_epoch : Error::none; }

  bool carried_out_;
  int commits_ = 0;
};

class CommitInDoubt : public testing::TestWithParam<bool> {};

TEST_P(CommitInDoubt, IsResolvedSoThatEachRecordArrivesOnce) {
  const Scenario scenario = parse_scenario(R"(
    route = { from = "in", to = "out", guarantee = "exactly-once" }
    workload = { topic = "in", records = 200, rate = 10 })",
                                           "", known_names());
  const auto log = capture_log();
  watch_assertions();
  props::History history;
  Simulation simulation{Seed{1}};
  std::optional<SimulatedTestbed> testbed;
  simulation.run([&] {
    testbed.emplace(scenario, history, "")
        .cluster()
        .add_hook(std::make_unique<FenceEverySeventhCommit>(GetParam()));
    simulation.sleep_for(std::chrono::minutes{1});
  });

  std::map<std::optional<props::RecordId>, int> arrivals;
  for (const props::Event& event : history) {
    if (const auto* delivery = std::get_if<props::Delivered>(&event)) ++arrivals[delivery->id];
  }
  EXPECT_EQ(arrivals.size(), 200) << *log;
  for (const auto& [id, count] : arrivals) EXPECT_EQ(count, 1);
  EXPECT_GT(read_probe_counts().at("commit of unknown outcome"), 5);
}

INSTANTIATE_TEST_SUITE_P(CarriedOut, CommitInDoubt, testing::Bool());

}  // namespace
}  // namespace tarry::sim
