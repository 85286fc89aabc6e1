#pragma once

#include <fmt/core.h>

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/base/units.hpp"
#include "engine/config/reader.hpp"
#include "sim/scenario/limits.hpp"

// Readers for the kinds of value that several of a scenario's tables have.
namespace tarry::sim {

inline Duration within(const config::Reader& value, Duration length, Duration limit) {
  if (std::chrono::abs(length) > limit) {
    value.fail(fmt::format("{} is past the simulator's limit of {}", format_duration(length),
                           format_duration(limit)));
  }
  return length;
}

inline Duration read_time(const config::Reader& value, Duration limit = limits::time) {
  return within(value, value.duration(), limit);
}

inline int read_count(const config::Reader& value, int most) {
  return static_cast<int>(value.integer(1, most));
}

/// The one of `all` that the value names.
template <typename Named>
const Named& read_reference(const config::Reader& value, const std::vector<Named>& all,
                            std::string_view what = {}) {
  const std::string name{trim(value.text())};
  if (const auto found = std::ranges::find(all, name, &Named::name); found != all.end()) return *found;
  config::Names names;
  std::ranges::transform(all, std::back_inserter(names), &Named::name);
  value.fail(fmt::format("there is no {} {}; {}", what.empty() ? value.key() : what, quote(name),
                         suggest(name, names)));
}

inline std::vector<config::Reader> read_tables(const config::Reader& root, std::string_view key,
                                               std::size_t limit) {
  std::vector<config::Reader> tables = root.list(key);
  if (tables.size() > limit) {
    tables[limit].fail(fmt::format("more than the limit of {} [[{}]] tables", limit, key));
  }
  return tables;
}

/// A file that is named relative to another.
inline std::filesystem::path read_path(const config::Reader& value, const std::filesystem::path& beside) {
  std::filesystem::path path = beside.parent_path() / value.text();
  if (!std::filesystem::is_regular_file(path))
    value.fail(fmt::format("there is no file {}", quote(path.string())));
  return path;
}

}  // namespace tarry::sim
