// A producer can be fenced just as it commits, and is then not told whether the commit took place.

#include <gtest/gtest.h>

#include <map>

#include "engine/base/probe.hpp"
#include "sim/faults/testbed.hpp"
#include "sim/protocol/transaction.hpp"
#include "sim/run/known_names.hpp"
#include "sim/run/run_log.hpp"
#include "sim/scenario/parse.hpp"

namespace tarry::sim {
namespace {

/// Answers every seventh commit as if its producer were fenced, with or without carrying it out.
class DoubtfulCommits final : public Interceptor {
 public:
  explicit DoubtfulCommits(bool carried_out) : carried_out_{carried_out} {}

  protocol::Reply handle(Connection& connection, const protocol::Request& request) override {
    if (request.api != protocol::Api::end_txn || ++commits_ % 7 != 0) return pass(connection, request);
    if (carried_out_) pass(connection, request);
    return protocol::TransactionRequest{}.reply(request.api, protocol::Error::invalid_producer_epoch);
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
                                           "", known_names());
  const auto log = capture_log();
  props::History history;
  Simulation simulation{Seed{1}};
  std::optional<Testbed> testbed;
  simulation.run([&] {
    testbed.emplace(scenario, history).cluster.intercept(std::make_unique<DoubtfulCommits>(GetParam()));
    simulation.sleep_for(std::chrono::minutes{1});
  });

  std::map<std::optional<props::RecordId>, int> arrivals;
  for (const props::Event& event : history) {
    if (const auto* delivery = std::get_if<props::Delivered>(&event)) ++arrivals[delivery->id];
  }
  EXPECT_EQ(arrivals.size(), 200) << *log;
  for (const auto& [id, count] : arrivals) EXPECT_EQ(count, 1);
  EXPECT_GT(probe_counts.at(static_cast<std::size_t>(Probe::commit_in_doubt)), 5);
}

INSTANTIATE_TEST_SUITE_P(CarriedOut, DoubtfulCommit, testing::Bool());

}  // namespace
}  // namespace tarry::sim
