// A producer can be fenced just as it commits, and is then not told whether the commit took place.

#include <gtest/gtest.h>

#include <map>

#include "engine/core/probe.hpp"
#include "sim/cluster/wire/transaction.hpp"
#include "sim/run/run_log.hpp"
#include "sim/scenario/parse.hpp"
#include "sim/world/world.hpp"

namespace tarry::sim {
namespace {

/// Answers every seventh commit as if its producer were fenced, with or without carrying it out.
class DoubtfulCommits final : public Layer {
 public:
  explicit DoubtfulCommits(bool carried_out) : carried_out_{carried_out} {}

  wire::Reply handle(Connection& connection, const wire::Request& request) override {
    if (request.api != wire::Api::end_txn || ++commits_ % 7 != 0) return pass(connection, request);
    if (carried_out_) pass(connection, request);
    return wire::TransactionRequest{}.reply(request.api, wire::Error::invalid_producer_epoch);
  }

 private:
  bool carried_out_;
  int commits_ = 0;
};

class DoubtfulCommit : public testing::TestWithParam<bool> {};

TEST_P(DoubtfulCommit, IsResolvedSoThatEachRecordArrivesOnce) {
  const Scenario scenario = parse_scenario(R"(
    route = { from = "in", to = "out", guarantee = "exactly-once" }
    workload = { topic = "in", records = 200, rate = 10 })",
                                           "");
  const auto log = capture_log();
  props::History history;
  Simulation simulation{Seed{1}};
  std::optional<World> world;
  simulation.run([&] {
    world.emplace(scenario, history).cluster.intercept(std::make_unique<DoubtfulCommits>(GetParam()));
    simulation.sleep_for(std::chrono::minutes{1});
  });

  std::map<std::optional<props::RecordId>, int> arrivals;
  for (const props::Event& event : history) {
    if (const auto* delivery = std::get_if<props::Delivered>(&event)) ++arrivals[delivery->id];
  }
  EXPECT_EQ(arrivals.size(), 200) << *log;
  for (const auto& [id, count] : arrivals) EXPECT_EQ(count, 1);
  EXPECT_GT(core::probe_counts.at(static_cast<std::size_t>(core::Probe::commit_in_doubt)), 5);
}

INSTANTIATE_TEST_SUITE_P(CarriedOut, DoubtfulCommit, testing::Bool());

}  // namespace
}  // namespace tarry::sim
