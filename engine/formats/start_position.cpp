#include "engine/formats/start_position.hpp"

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/formats/rfc3339.hpp"
#include "tarry/config.hpp"

namespace tarry::formats {

StartPosition parse_start_position(const std::string& text) {
  using enum StartPosition::Kind;
  constexpr std::string_view group_prefix = "group:";
  const std::string word = lower_case(text);
  if (word.empty() || word == "earliest") return {earliest};
  if (word == "latest") return {latest};
  if (word == "committed") return {committed};
  if (word.starts_with(group_prefix) && word != group_prefix)
    return {.kind = group, .group = text.substr(group_prefix.size())};
  if (const auto parsed = parse_rfc3339(text); parsed >= Timestamp{})
    return {time, parsed.value_or(Timestamp{})};
  throw ConfigError{fmt::format(
      R"(start is {}, and must be "earliest", "latest", "committed", "group:NAME" or a time such as 2031-03-01T14:30:00Z)",
      quote(text))};
}

}  // namespace tarry::formats
