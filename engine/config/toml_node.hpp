#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace tarry::config {

/// One value of a parsed TOML document, with its file and line for error messages. Use a Reader to get typed
/// values from it. This type exists so that only one source file has to include toml++, which is slow to
/// compile.
struct Node {
  enum class Kind : std::uint8_t { scalar, array, table };

  Kind kind = Kind::table;
  std::string key;                   ///< An array's elements have the array's key.
  std::string location;              ///< "file:line"
  std::string text;                  ///< Every scalar is kept as text, so 3 and "3" mean the same.
  std::vector<Node> children;        ///< In the order of the file.
  std::string substitution_error{};  ///< Set if `expand_environment` failed for this value.
};

// Both return the document's root table, and throw ConfigError if it is not valid TOML.
Node parse_toml(std::string_view text, const std::string& file_name);
Node load_toml(const std::filesystem::path& file);

}  // namespace tarry::config
