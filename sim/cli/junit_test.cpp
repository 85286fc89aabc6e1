#include "sim/cli/junit.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <vector>

namespace tarry::sim {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

std::string report_of_error(const std::string& message) {
  return to_junit(std::vector<Result>{{.verdict = Verdict::error, .error = message}});
}

TEST(JUnitReport, HasATestCaseForEachRun) {
  const std::vector<Result> results{
      {.scenario = "a", .seed = Seed{1}, .verdict = Verdict::pass, .wall_s = 0.5},
      {.scenario = "b",
       .seed = Seed{2},
       .verdict = Verdict::fail,
       .wall_s = 1,
       .violations = {{.check = "late", .count = 3, .example = "record 7"}},
       .missing_violations = {"loss"}},
      {.scenario = "c", .seed = Seed{3}, .verdict = Verdict::error, .error = "crashed"},
  };
  EXPECT_EQ(to_junit(results), R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="tarry-sim" tests="3" failures="1" errors="1" time="1.500">
    <testcase classname="a" name="a seed 1" time="0.500" />
    <testcase classname="b" name="b seed 2" time="1.000">
      <failure message="late x3: record 7">late x3: record 7
loss was expected to fail, and held
</failure>
    </testcase>
    <testcase classname="c" name="c seed 3" time="0.000">
      <error message="crashed" />
    </testcase>
  </testsuite>
</testsuites>
)");
}

TEST(JUnitReport, EscapesMarkupAndKeepsValidText) {
  EXPECT_THAT(report_of_error("<&\"\n延迟😀"), HasSubstr(R"(message="&lt;&amp;&quot;&#10;延迟😀")"));
}

TEST(JUnitReport, ReplacesControlCharacters) {
  EXPECT_THAT(report_of_error("a\0b\x01\x1B[0m"s), HasSubstr(R"(message="a?b??[0m")"));
}

TEST(JUnitReport, ReplacesWhatIsNotAnXmlCharacterInUtf8) {
  EXPECT_THAT(report_of_error("x\xFFy"), HasSubstr("\"x\uFFFDy\""));
  EXPECT_THAT(report_of_error("\xE5y\xE5"), HasSubstr("\"\uFFFDy\uFFFD\""));          // Cut short.
  EXPECT_THAT(report_of_error("\xC0\x80"), HasSubstr("\"\uFFFD\uFFFD\""));            // Overlong.
  EXPECT_THAT(report_of_error("\xED\xA0\x80"), HasSubstr("\"\uFFFD\uFFFD\uFFFD\""));  // A surrogate.
  EXPECT_THAT(report_of_error("\xEF\xBF\xBF"), HasSubstr("\"\uFFFD\""));              // U+FFFF.
}

TEST(JUnitReport, ReplacesInvalidTextInTheBodyOfAFailure) {
  const std::vector<Result> results{
      {.verdict = Verdict::fail, .violations = {{.check = "order", .count = 1, .example = "key \x01\xFF"}}}};
  EXPECT_THAT(to_junit(results), HasSubstr(">order x1: key ?\uFFFD\n</failure>"));
}

}  // namespace
}  // namespace tarry::sim
