#include "engine/core/schedule/pending_store_writes.hpp"

#include <gtest/gtest.h>

namespace tarry::core {
namespace {

class PendingStoreWritesTest : public testing::Test {
 protected:
  std::vector<StoreWrite> begin_commit() {
    std::vector<StoreWrite> writes;
    EXPECT_TRUE(pending.begin_commit(writes, {}, 1 << 20, {}));
    return writes;
  }

  PendingStoreWrites pending;
  ScheduleEntry entry{.key = {.offset = {7}}, .size = 300};
};

TEST_F(PendingStoreWritesTest, WritesNothingForAScheduleThatEndsBeforeTheNextCommit) {
  pending.put(entry, pack({}));
  pending.erase(entry.key);
  EXPECT_TRUE(begin_commit().empty());
}

TEST_F(PendingStoreWritesTest, WritesATombstoneForAScheduleThatAFailedCommitMayHaveStored) {
  pending.put(entry, pack({}));
  begin_commit();
  pending.on_commit_failed();
  pending.erase(entry.key);
  const std::vector<StoreWrite> writes = begin_commit();
  ASSERT_EQ(writes.size(), 1);
  EXPECT_EQ(writes.front().record, nullptr);
}

// After the source is truncated, one schedule can be read twice, and so can end twice.
TEST_F(PendingStoreWritesTest, RetriesOneTombstoneForAScheduleThatEndedAgainDuringAFailedCommit) {
  pending.erase(entry.key);
  begin_commit();
  pending.erase(entry.key);
  pending.on_commit_failed();
  EXPECT_EQ(begin_commit().size(), 1);
}

}  // namespace
}  // namespace tarry::core
