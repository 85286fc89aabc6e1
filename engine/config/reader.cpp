#include "engine/config/reader.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/base/units.hpp"

namespace tarry::config {

void Reader::fail(std::string_view cause) const {
  throw ConfigError{fmt::format("{}: {}", location(), cause)};
}

const std::string& Reader::text() const {
  if (node_->kind != Node::Kind::scalar) fail(fmt::format("{} must be a single value", quote(key())));
  if (!node_->substitution_error.empty()) fail(node_->substitution_error);
  return node_->text;
}

bool Reader::boolean() const { return choice({"false", "true"}) == 1; }

std::int64_t Reader::integer(std::int64_t min, std::int64_t max) const {
  const auto number = parse_number<std::int64_t>(trim(text()));
  if (!number || *number < min || *number > max) {
    fail(fmt::format("{} must be a whole number from {} to {}, not {}", key(), min, max, quote(text())));
  }
  return *number;
}

double Reader::number(double min, double max) const {
  const auto number = parse_number<double>(trim(text()));
  if (number && *number >= min && *number <= max) return *number;
  fail(fmt::format("{} must be a number from {} to {}, not {}", key(), min, max, quote(text())));
}

Duration Reader::signed_duration() const {
  const std::string& value = text();
  return locate([&] { return parse_duration(value); });
}

Duration Reader::duration() const {
  const Duration duration = signed_duration();
  if (duration < Duration::zero()) fail(fmt::format("{} must not be negative", key()));
  return duration;
}

std::size_t Reader::size() const {
  const std::string& value = text();
  return locate([&] { return parse_size(value); });
}

std::size_t Reader::choice(const Names& names) const {
  const auto found = std::ranges::find(names, lower_case(trim(text())));
  if (found == names.end()) {
    fail(fmt::format("unknown {} {}{}", key(), quote(text()), suggestion_or_list(text(), names)));
  }
  return static_cast<std::size_t>(found - names.begin());
}

void Reader::expect_keys(const Names& known) const {
  for (const Reader& entry : entries()) {
    if (std::ranges::count(known, entry.key()) > 0) continue;
    entry.fail(fmt::format("unknown key {}{}", quote(entry.key()), suggestion_or_list(entry.key(), known)));
  }
}

std::optional<Reader> Reader::find(std::string_view key) const {
  for (const Reader& entry : entries()) {
    if (entry.key() == key) return entry;
  }
  return std::nullopt;
}

Reader Reader::at(std::string_view key) const {
  if (const auto found = find(key)) return *found;
  fail(fmt::format("this {} needs {}", this->key(), quote(key)));
}

std::vector<Reader> Reader::entries() const {
  if (!is_table()) fail(fmt::format("{} must be a table", quote(key())));
  return {node_->children.begin(), node_->children.end()};
}

std::vector<Reader> Reader::list(std::string_view key) const {
  const std::optional<Reader> found = find(key);
  if (!found) return {};
  if (found->node_->kind != Node::Kind::array) return {*found};
  return {found->node_->children.begin(), found->node_->children.end()};
}

}  // namespace tarry::config
