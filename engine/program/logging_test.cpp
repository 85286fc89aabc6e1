#include "engine/program/logging.hpp"

#include <gtest/gtest.h>

#include "engine/os/log.hpp"

namespace tarry::program {
namespace {

constexpr std::string_view hostile_message = "key \"é\"\n2026-01-01 error\r\x1B[2J\xE2\x80\xA8\xFF";

TEST(Logging, TextStaysOnOneLineAndKeepsWhatIsPrintable) {
  EXPECT_EQ(log_line(LogFormat::text, "T", "info", hostile_message),
            R"(T info    key "é"\n2026-01-01 error\r\x1b[2J\u2028�)");
}

TEST(Logging, JsonStaysOneObject) {
  EXPECT_EQ(
      log_line(LogFormat::json, "T", "info", hostile_message),
      R"({"time":"T","level":"info","message":"key \"\u00e9\"\n2026-01-01 error\r\u001b[2J\u2028\ufffd"})");
}

TEST(Logging, JsonHasTheRecordThatAMessageIsAbout) {
  const log::Scope about{{"r", 3, 17}};
  EXPECT_EQ(log_line(LogFormat::json, "T", "info", "m"),
            R"({"time":"T","level":"info","message":"m","route":"r","partition":3,"offset":17})");
}

}  // namespace
}  // namespace tarry::program
