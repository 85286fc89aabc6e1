#include "engine/kafka/fetch_size.hpp"

#include <gtest/gtest.h>

namespace tarry::kafka {
namespace {

constexpr std::size_t largest = 1 << 20;
constexpr std::size_t prefetch = 8 << 20;

std::size_t size_after_responses_with_ratio(FetchSize& size, std::size_t ratio) {
  for (int response = 0; response < 3; ++response) size.on_full_responses(size.bytes(), size.bytes() * ratio);
  return size.bytes();
}

TEST(FetchSizeTest, FollowsHowWellTheRecordsCompress) {
  FetchSize size{largest, prefetch};
  EXPECT_EQ(size_after_responses_with_ratio(size, 1), largest);
  EXPECT_LE(size_after_responses_with_ratio(size, 750) * 750, prefetch);
  EXPECT_EQ(size_after_responses_with_ratio(size, 2), largest);
}

TEST(FetchSizeTest, ShrinksAsSoonAsTheQueueOverflows) {
  FetchSize size{largest, prefetch};
  const std::size_t first = size.bytes();
  size.on_queued(prefetch, first);
  EXPECT_EQ(size.bytes(), first);
  size.on_queued(first * 750, first);
  EXPECT_LE(size.bytes() * 750, prefetch);
}

}  // namespace
}  // namespace tarry::kafka
