#include "sim/cluster/logs/refused_batches.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace tarry::sim {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::IsEmpty;

ProducedBatch batch(std::int32_t sequence) {
  return {.topic = "out", .producer_id = 7, .first_sequence = sequence};
}

auto has_sequence(std::int32_t sequence) { return Field(&ProducedBatch::first_sequence, sequence); }

TEST(RefusedBatches, AnAcceptedBatchOvertakesEachEarlierOneOnce) {
  RefusedBatches refused;
  for (const std::int32_t sequence : {0, 3, 9}) refused.add({batch(sequence)});
  EXPECT_THAT(refused.take_earlier_than(batch(5)), ElementsAre(has_sequence(0), has_sequence(3)));
  EXPECT_THAT(refused.take_earlier_than(batch(12)), ElementsAre(has_sequence(9)));
}

TEST(RefusedBatches, ABatchWhoseRetryIsAcceptedIsNotOvertaken) {
  RefusedBatches refused;
  refused.add({batch(0)});
  EXPECT_THAT(refused.take_earlier_than(batch(0)), IsEmpty());
  EXPECT_THAT(refused.take_earlier_than(batch(5)), IsEmpty());
}

TEST(RefusedBatches, OnlyABatchOfTheSameSequenceOvertakes) {
  RefusedBatches refused;
  refused.add({batch(0)});
  std::vector<ProducedBatch> others(4, batch(5));
  others[0].topic = "second";
  others[1].partition = 1;
  others[2].producer_id = 8;
  others[3].producer_epoch = 1;
  for (const ProducedBatch& other : others) EXPECT_THAT(refused.take_earlier_than(other), IsEmpty());
  EXPECT_THAT(refused.take_earlier_than(batch(5)), ElementsAre(has_sequence(0)));
}

}  // namespace
}  // namespace tarry::sim
