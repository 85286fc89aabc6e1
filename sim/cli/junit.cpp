#include "sim/cli/junit.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "plots/html.hpp"

namespace tarry::sim {
namespace {

using plots::escape_html;  // Results have been through JSON, so they are UTF-8.

std::string outcome(const Result& result) {
  if (result.verdict == Verdict::pass) return "";
  if (result.verdict == Verdict::error)
    return fmt::format(R"(<error message="{}"/>)", escape_html(result.error));
  std::string text;
  for (const auto& [check, count, example, journeys] : result.violations) {
    text += fmt::format("{} x{}: {}\n", check, count, example);
  }
  for (const std::string& check : result.missing_violations) {
    text += check + " was expected to fail, and held\n";
  }
  return fmt::format(R"(<failure message="{}">{}</failure>)", escape_html(text.substr(0, text.find('\n'))),
                     escape_html(text));
}

}  // namespace

std::string to_junit(std::span<const Result> results) {
  std::string cases;
  double seconds = 0;
  for (const Result& result : results) {
    cases +=
        fmt::format("    <testcase classname=\"{0}\" name=\"{0} seed {1}\" time=\"{2:.3f}\">{3}</testcase>\n",
                    escape_html(result.scenario), static_cast<std::uint64_t>(result.seed), result.wall_s,
                    outcome(result));
    seconds += result.wall_s;
  }
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      "  <testsuite name=\"tarry-sim\" tests=\"{}\" failures=\"{}\" errors=\"{}\" time=\"{:.3f}\">\n{}  "
      "</testsuite>\n</testsuites>\n",
      results.size(), std::ranges::count(results, Verdict::fail, &Result::verdict),
      std::ranges::count(results, Verdict::error, &Result::verdict), seconds, cases);
}

}  // namespace tarry::sim
