#include "engine/core/dispatch/transaction_sizer.hpp"

#include <gtest/gtest.h>

namespace tarry::core {
namespace {

/// Commits as many of `waiting` sends as the sizer allows, and returns that number.
int commit_up_to(TransactionSizer& sizer, int waiting, bool stored, double headroom) {
  int sends = 0;
  for (; sends < waiting && !sizer.full(); ++sends) sizer.add({.id = {}, .record = pack({})});
  sizer.begin_commit();
  sizer.on_commit_result(stored, headroom);
  return sends;
}

TEST(TransactionSizer, OnlyTransactionsThatUseTheLimitRaiseIt) {
  TransactionSizer sizer;
  commit_up_to(sizer, 200, false, 0.9);
  for (int commits = 0; commits < 20; ++commits) commit_up_to(sizer, 4, true, 500);
  EXPECT_EQ(commit_up_to(sizer, 1000, true, 500), 100);
  EXPECT_EQ(commit_up_to(sizer, 1000, true, 500), 200);
}

}  // namespace
}  // namespace tarry::core
