#include "props/checks/checks_fixture.hpp"

namespace tarry::props {
namespace {

TEST_F(Checks, StatsCountDistinctRecordsRepeatsAndExcusedRecords) {
  outage(29s, 29s);
  for (int id = 0; id < 100; ++id) {
    produce(id);
    deliver(id, 30s + (id * 1ms));
  }
  deliver(0, 40s);
  const RunStats result = compute_stats(build_index());
  EXPECT_EQ(std::tuple(result.produced, result.delivered, result.duplicates, result.excused),
            std::tuple(100, 100, 1, 79));
  EXPECT_EQ(std::tuple(result.late_p50, result.late_p99, result.late_max), std::tuple(49ms, 98ms, 99ms));
}

TEST_F(Checks, ASkippedCheckIsNotApplied) {
  produce(0);
  produce(1);
  deliver(0, 29s);
  EXPECT_THAT(failed_checks(), ElementsAre("loss", "early"));
  spec.skipped_checks = {"loss"};
  EXPECT_THAT(failed_checks(), ElementsAre("early"));
}

}  // namespace
}  // namespace tarry::props
