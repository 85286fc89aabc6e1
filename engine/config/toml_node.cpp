#include "engine/config/toml_node.hpp"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <sstream>

#include "engine/base/text.hpp"
#include "engine/config/text_file.hpp"
#include "tarry/config.hpp"

namespace tarry::config {
namespace {

// toml++ recurses once for each part of a dotted name, without a limit, so a long name would overflow the
// stack.
constexpr std::size_t max_dots_in_line = 1000;

void refuse_deep_names(std::string_view text, const std::string& file_name) {
  std::size_t line = 1;
  std::size_t dots = 0;
  for (const char c : text) {
    if (c == '\n') {
      ++line;
      dots = 0;
    } else if (c == '.' && ++dots > max_dots_in_line) {
      throw ConfigError{
          fmt::format("{}:{}: more than {} dots in one line", file_name, line, max_dots_in_line)};
    }
  }
}

std::string scalar_text(const toml::node& value) {
  if (const auto* text = value.as_string()) return text->get();
  if (const auto* number = value.as_integer()) return std::to_string(number->get());
  if (const auto* number = value.as_floating_point()) return fmt::format("{}", number->get());
  std::ostringstream stream;
  value.visit([&](const auto& other) { stream << other; });
  return stream.str();
}

Node convert(const toml::node& value, std::string_view key, const std::string& file_name) {
  Node node;
  node.key = key;
  node.location = fmt::format("{}:{}", file_name, std::max(value.source().begin.line, 1U));
  if (const auto* table = value.as_table()) {
    std::vector<std::pair<std::string_view, const toml::node*>> entries;
    for (const auto& [name, child] : *table) entries.emplace_back(name.str(), &child);
    std::ranges::stable_sort(entries, {},
                             [](const auto& entry) { return entry.second->source().begin.line; });
    for (const auto& [name, child] : entries) node.children.push_back(convert(*child, name, file_name));
  } else if (const auto* array = value.as_array()) {
    node.kind = Node::Kind::array;
    for (const toml::node& child : *array) node.children.push_back(convert(child, key, file_name));
  } else {
    node.kind = Node::Kind::scalar;
    node.text = scalar_text(value);
  }
  return node;
}

}  // namespace

Node parse_toml(std::string_view text, const std::string& file_name) {
  refuse_deep_names(text, file_name);
  try {
    return convert(toml::parse(text), "", file_name);
  } catch (const toml::parse_error& error) {
    throw ConfigError{fmt::format("{}:{}: {}", file_name, error.source().begin.line, error.description())};
  }
}

Node load_toml(const std::filesystem::path& file) { return parse_toml(read_text(file), file.string()); }

}  // namespace tarry::config
