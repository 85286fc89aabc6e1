#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/config/toml_node.hpp"
#include "tarry/config.hpp"

namespace tarry::config {

using Names = std::vector<std::string>;

/// Reads one TOML value as the type that the caller expects, such as a duration, a bounded number or a table.
///
/// If the value is not of that type, the call throws a ConfigError that starts with the value's file and
/// line. A reader is a cheap view, so the node must outlive it.
class Reader {
 public:
  explicit Reader(const Node& node) : node_{&node} {}

  /// Throws a ConfigError with this value's file and line.
  [[noreturn]] void fail(std::string_view cause) const;

  /// Calls `action`. If that throws a ConfigError, adds this value's file and line to the message.
  template <typename Action>
  auto locate(Action action) const {  // NOLINT(modernize-use-nodiscard): an action may return nothing.
    try {
      return action();
    } catch (const ConfigError& error) {
      fail(error.what());
    }
  }

  [[nodiscard]] const std::string& key() const { return node_->key; }
  [[nodiscard]] const std::string& location() const { return node_->location; }
  [[nodiscard]] bool is_table() const { return node_->kind == Node::Kind::table; }

  [[nodiscard]] const std::string& text() const;
  /// Like `text`, but never throws. If a variable could not be substituted, the text still has its ${NAME}.
  [[nodiscard]] const std::string& as_written() const { return node_->text; }
  [[nodiscard]] bool boolean() const;
  [[nodiscard]] std::int64_t integer(std::int64_t min, std::int64_t max) const;
  [[nodiscard]] double number(double min, double max) const;
  [[nodiscard]] Duration signed_duration() const;
  /// Refuses a negative duration.
  [[nodiscard]] Duration duration() const;
  /// A number of bytes, such as "64MiB".
  [[nodiscard]] std::size_t size() const;
  /// The index of the value in `names`, which must be in lower case. The value may be in any case.
  [[nodiscard]] std::size_t choice(const Names& names) const;

  // The remaining calls are for tables.

  /// Throws if the table has a key that is not in `known`, and suggests the most similar known key.
  void expect_keys(const Names& known) const;
  [[nodiscard]] std::optional<Reader> find(std::string_view key) const;
  /// Like `find`, but throws if the key is missing.
  [[nodiscard]] Reader at(std::string_view key) const;
  [[nodiscard]] std::vector<Reader> entries() const;
  /// The elements of the array under `key`, such as the `[[key]]` tables. A single value counts as an array
  /// of one, and a missing key as an empty array.
  [[nodiscard]] std::vector<Reader> list(std::string_view key) const;

 private:
  const Node* node_;
};

}  // namespace tarry::config
