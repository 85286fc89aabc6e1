#pragma once

#include <string>
#include <vector>

namespace tarry::sim {

/// A value that replaces the one in a scenario file, as `--set` gives it.
struct Setting {
  std::string path;   ///< Such as "cluster.latency", "workload.2.rate" or "topic.orders.partitions".
  std::string value;  ///< Plain text, or a TOML string, array or inline table.

  bool operator==(const Setting&) const = default;
};

using Settings = std::vector<Setting>;

/// For example "cluster.latency=1ms workload.rate=100".
inline std::string describe(const Settings& settings) {
  std::string text;
  for (const auto& [path, value] : settings)
    text.append(text.empty() ? "" : " ").append(path).append("=") += value;
  return text;
}

}  // namespace tarry::sim
