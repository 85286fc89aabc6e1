#pragma once

#include <fmt/core.h>

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/base/units.hpp"
#include "engine/config/reader.hpp"
#include "sim/scenario/limits.hpp"

// Helpers that the parts of the scenario parser share. Each throws a ConfigError that gives the file and line
// of the bad value. Only sim/scenario may include this header.
namespace tarry::sim {

/// Returns `length`, which was read from `value`, unless its magnitude exceeds `limit`.
inline Duration check_limit(const config::Reader& value, Duration length, Duration limit) {
  if (std::chrono::abs(length) > limit) {
    value.fail(fmt::format("{} is past the simulator's limit of {}", format_duration(length),
                           format_duration(limit)));
  }
  return length;
}

inline Duration read_time(const config::Reader& value, Duration limit = limits::time) {
  return check_limit(value, value.duration(), limit);
}

/// Reads a whole number from 1 to `limit`.
inline int read_count(const config::Reader& value, int limit) {
  return static_cast<int>(value.integer(1, limit));
}

/// Reads a name, and returns the element of `candidates` that has it. `what` describes the candidates in the
/// error message, and defaults to the key of `value`.
template <typename Named>
const Named& read_reference(const config::Reader& value, const std::vector<Named>& candidates,
                            std::string_view what = {}) {
  const std::string name{trim(value.text())};
  if (const auto found = std::ranges::find(candidates, name, &Named::name); found != candidates.end())
    return *found;
  config::Names names;
  std::ranges::transform(candidates, std::back_inserter(names), &Named::name);
  value.fail(fmt::format("there is no {} {}{}", what.empty() ? value.key() : what, quote(name),
                         suggestion_or_list(name, names)));
}

/// Returns the `[[key]]` tables, of which there may be at most `limit`.
inline std::vector<config::Reader> read_tables(const config::Reader& root, std::string_view key,
                                               std::size_t limit) {
  std::vector<config::Reader> tables = root.list(key);
  if (tables.size() > limit) {
    tables[limit].fail(fmt::format("more than the limit of {} [[{}]] tables", limit, key));
  }
  return tables;
}

/// Reads the path of an existing file. A relative path starts at the folder of `scenario_file`.
inline std::filesystem::path read_path(const config::Reader& value,
                                       const std::filesystem::path& scenario_file) {
  std::filesystem::path path = scenario_file.parent_path() / value.text();
  if (!std::filesystem::is_regular_file(path))
    value.fail(fmt::format("there is no file {}", quote(path.string())));
  return path;
}

}  // namespace tarry::sim
