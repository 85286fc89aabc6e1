#pragma once

#include <filesystem>
#include <string_view>

// Writes the folders and files that the simulator produces.
namespace tarry::sim {

/// Creates a folder that the user named, with its parents. Does nothing for an empty path. Throws
/// ConfigError.
void make_output_folder(const std::filesystem::path& folder);

/// Replaces a regular file atomically, so that an interruption leaves its previous version. Throws
/// HarnessError.
void write_file(const std::filesystem::path& file, std::string_view text);

}  // namespace tarry::sim
