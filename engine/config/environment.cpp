#include "engine/config/environment.hpp"

#include <fmt/core.h>

#include <cstdlib>

#include "engine/base/text.hpp"
#include "engine/config/text_file.hpp"
#include "tarry/config.hpp"

namespace tarry::config {
namespace {

/// `reference` is the text between the braces.
std::string value_of(std::string_view reference, const std::filesystem::path& folder) {
  if (constexpr std::string_view prefix = "file:";
      reference.starts_with(prefix) && !reference.starts_with("file:-")) {
    // An editor or `echo` ends the file with a line break, which is no part of the secret.
    const std::string text = read_text(folder / reference.substr(prefix.size()));
    return text.substr(0, text.find_last_not_of('\n') + 1);
  }
  constexpr std::string_view name_characters =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
  const std::size_t separator = reference.find(":-");
  const std::string name{reference.substr(0, separator)};
  // The message does not quote the text, which may be part of a password.
  if (name.empty() || name.find_first_not_of(name_characters) != std::string::npos) {
    throw ConfigError{
        R"("${" must begin ${NAME}, ${NAME:-default} or ${file:PATH}; write "$${" for the characters themselves)"};
  }
  const char* value = std::getenv(name.c_str());
  if (separator != std::string_view::npos && (value == nullptr || *value == '\0'))
    return std::string{reference.substr(separator + 2)};
  if (value == nullptr) throw ConfigError{fmt::format("the environment variable {} is not set", quote(name))};
  return value;
}

std::string expanded(std::string_view text, const std::filesystem::path& folder) {
  std::string result;
  for (std::size_t start = 0; (start = text.find("${")) != std::string_view::npos;) {
    const bool escaped = start > 0 && text[start - 1] == '$';
    const std::size_t end = escaped ? start + 1 : text.find('}', start);
    result += text.substr(0, start);
    result += escaped ? "{"
                      : value_of(end == std::string_view::npos ? "" : text.substr(start + 2, end - start - 2),
                                 folder);
    text.remove_prefix(end + 1);
  }
  return result.append(text);
}

}  // namespace

void expand_environment(Node& node, const std::filesystem::path& folder) {
  for (Node& child : node.children) expand_environment(child, folder);
  try {
    node.text = expanded(node.text, folder);
  } catch (const ConfigError& error) {
    node.substitution_error = error.what();
  }
}

}  // namespace tarry::config
