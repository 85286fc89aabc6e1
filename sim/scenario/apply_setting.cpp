#include "sim/scenario/apply_setting.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "engine/base/text.hpp"
#include "tarry/config.hpp"

namespace tarry::sim {
namespace {

using config::Node;

/// If the path begins with the whole of `part`, removes that and the dot after it.
bool consume_part(std::string_view& path, std::string_view part) {
  if (!path.starts_with(part) || (path.size() > part.size() && path[part.size()] != '.')) return false;
  path.remove_prefix(std::min(part.size() + 1, path.size()));
  return true;
}

bool consume_name(std::string_view& path, const Node& table) {
  const auto name = std::ranges::find(table.children, "name", &Node::key);
  // A name alone is no path to a value, so it is a key that the tables share.
  return name != table.children.end() && path != name->text && consume_part(path, name->text);
}

void label_node(Node& node, const std::string& key, const std::string& location) {
  node.key = key;
  node.location = location;
  for (Node& child : node.children)
    label_node(child, node.kind == Node::Kind::array ? key : child.key, location);
}

void assign(Node& node, std::string_view path, const Node& value);

void assign_in_list(Node& list, std::string_view path, const Node& value) {
  for (std::size_t number = 0; Node & element : list.children) {
    if (consume_part(path, std::to_string(++number)) || consume_name(path, element)) {
      assign(element, path, value);
      return;
    }
  }
  if (list.children.empty() || path.find_first_not_of("0123456789") > 0)
    throw ConfigError{fmt::format("{}: the scenario has {} of {}, numbered from 1", value.location,
                                  list.children.size(), quote(list.key))};
  for (Node& element : list.children) assign(element, path, value);
}

void assign(Node& node, std::string_view path, const Node& value) {
  if (path.empty()) {
    const std::string key = node.key;
    label_node(node = value, key, value.location);
  } else if (node.kind == Node::Kind::scalar) {
    throw ConfigError{fmt::format("{}: {} is a value, and has no keys", value.location, quote(node.key))};
  } else if (node.kind == Node::Kind::array) {
    assign_in_list(node, path, value);
  } else {
    // A key may have dots of its own, as Kafka's properties do.
    auto child =
        std::ranges::find_if(node.children, [&](const Node& each) { return consume_part(path, each.key); });
    if (child == node.children.end()) {
      const std::string key{path.substr(0, path.find('.'))};
      consume_part(path, key);
      child =
          node.children.insert(child, {.key = key, .location = value.location, .text = {}, .children = {}});
    }
    assign(*child, path, value);
  }
}

}  // namespace

void apply_setting(config::Node& document, const Setting& setting) {
  const std::string location = "--set " + setting.path;
  Node value{.kind = Node::Kind::scalar, .key = {}, .location = {}, .text = setting.value, .children = {}};
  if (setting.value.find_first_of(R"([{"')") == 0)
    value = config::parse_toml("value = " + setting.value, location).children.front();
  value.location = location;
  std::string path = setting.path;
  std::erase(path, '"');
  assign(document, path, value);
}

}  // namespace tarry::sim
