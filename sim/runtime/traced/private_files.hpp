#pragma once

#include <optional>
#include <string>

#include "sim/runtime/traced/program_options.hpp"

namespace tarry::sim::traced {

/// Decides which real file a program's path leads to. Most paths lead where they say. The exceptions keep one
/// run, and one instance, from depending on another:
///
/// - `private_root` is the instance's own folder.
/// - A new name in /tmp is in the instance's temporary folder, since the JVM ignores TMPDIR.
/// - The files in /etc that govern name lookups are the simulator's.
/// - Most of /proc and /sys, which show the machine's present state, does not exist.
class PrivateFiles {
 public:
  /// Makes the folders. The options must outlive this object.
  PrivateFiles(const ProgramOptions& options, std::string host_name);

  /// Empty if the file is hidden.
  [[nodiscard]] std::optional<std::string> real_path(const std::string& path) const;
  /// The reverse, for a path that the kernel returns.
  [[nodiscard]] std::string visible_path(const std::string& real) const;
  [[nodiscard]] const std::string& host_name() const { return host_name_; }

 private:
  [[nodiscard]] bool is_private_in_tmp(const std::string& name) const;

  const ProgramOptions* options_;
  std::string root_;
  std::string host_name_;
};

}  // namespace tarry::sim::traced
