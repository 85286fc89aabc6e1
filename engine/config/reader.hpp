#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/config/node.hpp"
#include "tarry/config.hpp"

namespace tarry::config {

using Names = std::vector<std::string>;

/// Reads a node as the type that its key calls for. Every failure is a ConfigError that starts with the
/// node's file and line. The node must outlive the reader.
class Reader {
 public:
  explicit Reader(const Node& node) : node_{&node} {}

  [[noreturn]] void fail(std::string_view cause) const;

  /// Calls `action`, and gives any ConfigError from it this node's place.
  template <typename Action>
  auto locate(Action action) const {  // NOLINT(modernize-use-nodiscard): an action may return nothing.
    try {
      return action();
    } catch (const ConfigError& error) {
      fail(error.what());
    }
  }

  [[nodiscard]] const std::string& key() const { return node_->key; }
  [[nodiscard]] const std::string& place() const { return node_->place; }
  [[nodiscard]] bool is_table() const { return node_->kind == Node::Kind::table; }

  [[nodiscard]] const std::string& text() const;
  /// Even if a reference to the environment in it could not be replaced.
  [[nodiscard]] const std::string& as_written() const { return node_->text; }
  [[nodiscard]] bool boolean() const;
  [[nodiscard]] std::int64_t integer(std::int64_t least, std::int64_t most) const;
  [[nodiscard]] double number(double least, double most) const;
  [[nodiscard]] Duration signed_duration() const;
  [[nodiscard]] Duration duration() const;
  [[nodiscard]] std::size_t size() const;
  /// The index of the value among `names`, whatever its letter case.
  [[nodiscard]] std::size_t choice(const Names& names) const;

  /// Refuses every key of this table but the `known`.
  void expect_keys(const Names& known) const;
  [[nodiscard]] std::optional<Reader> find(std::string_view key) const;
  [[nodiscard]] Reader at(std::string_view key) const;
  [[nodiscard]] std::vector<Reader> entries() const;
  /// The elements of an array, such as each `[[key]]` table. A lone value counts as an array of one.
  [[nodiscard]] std::vector<Reader> list(std::string_view key) const;

 private:
  const Node* node_;
};

}  // namespace tarry::config
