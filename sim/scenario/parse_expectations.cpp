#include "sim/scenario/parse_expectations.hpp"

#include "sim/scenario/parse_subject.hpp"
#include "sim/scenario/parse_values.hpp"

namespace tarry::sim {
namespace {

using config::Reader;

void read_bounds(const Reader& table, Expectations& expect) {
  if (const auto value = table.find("late")) expect.late = read_time(*value);
  if (const auto value = table.find("late_max")) expect.late_max = read_time(*value);
  if (const auto value = table.find("commit_lag")) expect.commit_lag = read_time(*value);
  if (const auto value = table.find("recovery")) expect.recovery = read_time(*value);
  if (const auto value = table.find("duplicates")) expect.duplicates = value->integer(0, INT32_MAX);
  if (const auto value = table.find("buffered")) expect.buffered = value->size();
  if (const auto value = table.find("dead_lettered")) {
    const bool explained = lower_case(trim(value->text())) == "explained";
    expect.dead_lettered =
        explained ? std::nullopt : std::optional<std::size_t>{value->integer(0, INT32_MAX)};
  }
}

std::vector<std::string> read_check_names(const Reader& table, std::string_view key,
                                          const config::Names& checks) {
  std::vector<std::string> names;
  for (const Reader& value : table.list(key)) {
    if (names.emplace_back(checks[value.choice(checks)]) == "custom" && !table.find("command"))
      value.fail("the check `custom` runs the `command` of [expect], and there is none");
  }
  return names;
}

void read_checks(const Reader& table, const config::Names& checks, Expectations& expect) {
  expect.checks = read_check_names(table, "checks", checks);
  expect.violations = read_check_names(table, "violations", checks);
  if (const auto value = table.find("checks"); value && expect.checks.empty())
    value->fail("with no checks every run would pass; leave the key out to apply them all");
  // Whoever writes an invariant wants it applied.
  if (expect.command && !expect.checks.empty() && std::ranges::count(expect.checks, "custom") == 0)
    expect.checks.emplace_back("custom");
}

}  // namespace

Expectations read_expectations(const Reader& root, const std::filesystem::path& scenario_file,
                               const config::Names& checks, bool late_needs_bound) {
  Expectations expect;
  const std::optional<Reader> table = root.find("expect");
  if (table) {
    table->expect_keys({"checks", "late", "late_max", "commit_lag", "recovery", "duplicates", "dead_lettered",
                        "buffered", "violations", "command", "folder"});
    read_bounds(*table, expect);
    expect.command = read_command(*table, scenario_file);
    read_checks(*table, checks, expect);
  }
  if (!late_needs_bound || (table && table->find("late"))) return expect;
  if (expect.late_max) {
    expect.late = *expect.late_max;
  } else if (expect.checks.empty()) {
    expect.checks = checks;
    std::erase(expect.checks, "late");
    if (!expect.command) std::erase(expect.checks, "custom");
  }
  return expect;
}

}  // namespace tarry::sim
