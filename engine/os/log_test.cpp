#include "engine/os/log.hpp"

#include <gtest/gtest.h>
#include <spdlog/sinks/ostream_sink.h>
#include <spdlog/spdlog.h>

#include <sstream>

namespace tarry::log {
namespace {

TEST(LogTest, AWarningThatRepeatsIsHeldBack) {
  std::ostringstream lines;
  const auto usual = spdlog::default_logger();
  spdlog::set_default_logger(
      std::make_shared<spdlog::logger>("", std::make_shared<spdlog::sinks::ostream_sink_st>(lines)));
  spdlog::set_pattern("%v");
  for (int round = 0; round < 2; ++round) {
    for (const int partition : {1, 2}) warn("partition {}", partition);
    info("fine");
  }
  spdlog::set_default_logger(usual);
  EXPECT_EQ(lines.str(), "partition 1\npartition 2\nfine\nfine\n");
}

}  // namespace
}  // namespace tarry::log
