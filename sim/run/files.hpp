#pragma once

#include <filesystem>
#include <string_view>

namespace tarry::sim {

/// For a folder that the user named. Throws ConfigError.
void make_output_folder(const std::filesystem::path& folder);

/// Whole or not at all, so that an interruption leaves the last version. Throws HarnessError.
void write_file(const std::filesystem::path& file, std::string_view text);

}  // namespace tarry::sim
