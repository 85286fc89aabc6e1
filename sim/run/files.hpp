#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

// The folders and files that the simulator reads and writes.
namespace tarry::sim {

/// The scenario files in a folder and its subfolders, in sorted order.
std::vector<std::filesystem::path> scenario_files_in(const std::filesystem::path& folder);

/// Creates a folder that the user named, with its parents. Does nothing for an empty path. Throws
/// ConfigError.
void make_output_folder(const std::filesystem::path& folder);

/// Replaces a regular file atomically, so that an interruption leaves its previous version. Throws
/// HarnessError.
void write_file(const std::filesystem::path& file, std::string_view text);

/// A new folder in the system's temporary folder. The destructor removes it with all that it holds.
class ScratchFolder {
 public:
  /// Throws HarnessError.
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace tarry::sim
