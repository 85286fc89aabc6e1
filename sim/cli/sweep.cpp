#include "sim/cli/sweep.hpp"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "sim/scenario/text.hpp"

namespace tarry::sim {
namespace {

constexpr std::size_t max_combinations = 10'000;

/// Splits at the commas that are not inside a TOML string, array or table.
std::vector<std::string> split_values(std::string_view text) {
  std::vector<std::string> values(1);
  int depth = 0;
  char quote = 0;
  for (const char c : text) {
    if (c == ',' && depth == 0 && quote == 0) {
      values.emplace_back();
      continue;
    }
    const bool is_toml = depth > 0 || values.back().find_first_not_of(' ') == std::string::npos;
    if (quote != 0) {
      if (c == quote && (quote == '\'' || !values.back().ends_with('\\'))) quote = 0;
    } else if (is_toml && (c == '"' || c == '\'')) {
      quote = c;
    } else if (is_toml && (c == '[' || c == '{')) {
      ++depth;
    } else if (depth > 0 && (c == ']' || c == '}')) {
      --depth;
    }
    values.back() += c;
  }
  for (std::string& value : values) absl::StripAsciiWhitespace(&value);
  return values;
}

SweepKey read_sweep_key(const std::string& argument) {
  const auto refuse = [&](const char* cause) {
    throw ConfigError{fmt::format("--set: {} {}", quoted_for_message(argument), cause)};
  };
  const std::size_t equals = argument.find('=');
  if (equals == std::string::npos) refuse("is not KEY=V1,V2, such as cluster.latency=1ms,10ms");
  SweepKey key{argument.substr(0, equals), split_values(std::string_view{argument}.substr(equals + 1))};
  absl::StripAsciiWhitespace(&key.path);
  if (('.' + key.path + '.').find("..") != std::string::npos) refuse("has an empty name in its key");
  if (std::ranges::count(key.values, "") > 0) refuse("has an empty value");
  if (std::set(key.values.begin(), key.values.end()).size() < key.values.size()) refuse("has a value twice");
  return key;
}

}  // namespace

Sweep read_sweep(const std::vector<std::string>& arguments) {
  Sweep sweep;
  std::size_t combinations = 1;
  for (const std::string& argument : arguments) {
    const SweepKey& key = sweep.emplace_back(read_sweep_key(argument));
    if (std::ranges::count(sweep, key.path, &SweepKey::path) > 1)
      throw ConfigError{
          fmt::format("--set: {} is given twice; list its values with commas", quoted_for_message(key.path))};
    combinations *= key.values.size();
    if (combinations > max_combinations)
      throw ConfigError{fmt::format("--set: more than the limit of {} combinations", max_combinations)};
  }
  return sweep;
}

std::vector<Settings> combinations_of(const Sweep& sweep) {
  std::vector<Settings> combinations(1);
  for (const auto& [path, values] : sweep) {
    std::vector<Settings> longer;
    for (const Settings& settings : combinations) {
      for (const std::string& value : values) longer.emplace_back(settings).push_back({path, value});
    }
    combinations = std::move(longer);
  }
  return combinations;
}

}  // namespace tarry::sim
