#include "engine/core/schedule/schedule_index.hpp"

#include <gtest/gtest.h>

#include <random>

namespace tarry::core {
namespace {

TEST(ScheduleIndexTest, ABuiltIndexEqualsOneThatWasChangedRecordByRecord) {
  std::mt19937 random{1};  // NOLINT(bugprone-random-generator-seed): it must repeat.
  ScheduleIndex expected;
  ScheduleIndex::Builder builder;
  for (Offset store_offset; store_offset.value < 10'000; ++store_offset.value) {
    const auto number = static_cast<std::int64_t>(random() % 1500);
    const ScheduleKey key{Timestamp{std::chrono::milliseconds{number % 7}}, {number}};
    if (random() % 3 == 0) {
      expected.erase(key);
      builder.erase(key, store_offset);
    } else {
      const ScheduleEntry entry{key, store_offset, {static_cast<std::uint8_t>(random())}, 300};
      expected.put(entry);
      builder.put(entry);
    }
  }

  const ScheduleIndex built = std::move(builder).build();
  ASSERT_EQ(built.size(), expected.size());
  ASSERT_GT(built.size(), 500);
  const ScheduleEntry* entry = built.first();
  for (const ScheduleEntry* each = expected.first(); each != nullptr;
       each = expected.first_after(each->key)) {
    ASSERT_EQ(entry->key, each->key);
    ASSERT_EQ(entry->store_offset, each->store_offset);
    ASSERT_TRUE(std::ranges::is_permutation(built.with_cancel_key(each->cancel_key),
                                            expected.with_cancel_key(each->cancel_key)));
    entry = built.first_after(entry->key);
  }
}

}  // namespace
}  // namespace tarry::core
