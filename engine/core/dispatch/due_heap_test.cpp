#include "engine/core/dispatch/due_heap.hpp"

#include <gtest/gtest.h>

#include <random>
#include <set>

namespace tarry::core {
namespace {

TEST(DueHeapTest, GivesTheEarliestEntryWhetherOrNotTheyComeInOrder) {
  std::mt19937 random{1};  // NOLINT(bugprone-random-generator-seed): it must repeat.
  DueHeap<std::int64_t> heap;
  std::multiset<std::int64_t> expected;
  for (std::int64_t step = 0; step < 20'000; ++step) {
    ASSERT_EQ(heap.empty(), expected.empty());
    if (expected.empty() || random() % 2 == 0) {
      const std::int64_t time = step - static_cast<std::int64_t>(random() % 3 == 0 ? random() % 200 : 0);
      heap.push({time, {step}, {}});
      expected.insert(time);
    } else {
      ASSERT_EQ(heap.top().at, *expected.begin());
      heap.pop();
      expected.erase(expected.begin());
    }
  }
}

}  // namespace
}  // namespace tarry::core
