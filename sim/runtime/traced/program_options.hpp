#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace tarry::sim::traced {

/// Where a program sees its private folders. The name is the same in every run, wherever they really are.
inline constexpr std::string_view private_root = "/tarry";

/// What to run, and whom to tell about it. The callbacks run on the program's fibers.
struct ProgramOptions {
  std::vector<std::string> arguments;  ///< The first is the program, which is looked up as a shell would.
  std::map<std::string, std::string> environment;  ///< All of it.
  std::filesystem::path working_folder;
  /// The real folder behind `private_root`. Its subfolder "tmp" is emptied when the program starts.
  std::filesystem::path private_folder;
  /// Is given each line of standard output and standard error.
  std::function<void(std::string_view line)> on_output;
  /// Is given the status of the first process, as `wait` gives it. The other processes are killed first.
  std::function<void(int status)> on_exit;
};

}  // namespace tarry::sim::traced
