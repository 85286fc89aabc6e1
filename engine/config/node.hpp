#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace tarry::config {

/// A TOML value that knows where it was written. It keeps toml++ out of every other file.
struct Node {
  enum class Kind : std::uint8_t { scalar, array, table };

  Kind kind = Kind::table;
  std::string key;
  std::string place;           ///< "file:line"
  std::string text;            ///< A scalar of any type, so that 3 and "3" read alike.
  std::vector<Node> children;  ///< In the order of the file.
  std::string problem{};       ///< Why its text cannot be used.
};

/// Both throw ConfigError.
Node parse_toml(std::string_view text, const std::string& file_name);
Node load_toml(const std::filesystem::path& file);

}  // namespace tarry::config
