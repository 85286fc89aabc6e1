#include "engine/sinks/name_template.hpp"

#include <fmt/format.h>

namespace tarry::sinks {

NameTemplate::NameTemplate(std::string_view text, const char* setting, const std::string& topic)
    : setting_{setting} {
  while (!text.empty()) {
    const bool doubled = text.starts_with("{{") || text.starts_with("}}");
    if (doubled || (text.front() != '{' && text.front() != '}')) {
      parts_.back().text += text.front();
      text.remove_prefix(doubled ? 2 : 1);
    } else if (const std::size_t end = text.find('}'); end != 0 && end != std::string_view::npos) {
      add_field(text.substr(1, end - 1), topic);
      text.remove_prefix(end + 1);
    } else {
      throw ConfigError{fmt::format(
          "{} has a brace without its partner; write it twice for the character itself", setting)};
    }
  }
}

void NameTemplate::add_field(std::string_view field, const std::string& topic) {
  constexpr std::string_view header = "header:";
  if (field == "topic") {
    parts_.back().text += topic;
    return;
  }
  if (field == "key" || field == "partition") {
    parts_.push_back({field == "key" ? Part::Kind::key : Part::Kind::partition});
  } else if (field.starts_with(header)) {
    parts_.push_back({Part::Kind::header, std::string{field.substr(header.size())}});
  } else {
    throw ConfigError{
        fmt::format("{} has no field {:?}; there are {{key}}, {{topic}}, {{partition}} and {{header:NAME}}",
                    setting_, field.substr(0, 80))};
  }
  parts_.emplace_back();
}

std::string NameTemplate::fill(const core::Send& send, const Encoder& encode) const {
  std::string filled;
  for (const auto& [kind, text] : parts_) {
    if (kind == Part::Kind::text) filled += text;
    if (kind == Part::Kind::key) filled += encode(send.record->key().value_or(""));
    if (kind == Part::Kind::partition) filled += std::to_string(static_cast<std::int32_t>(send.id.partition));
    if (kind == Part::Kind::header) filled += encode(last_header(send.record->unpack(), text).value_or(""));
  }
  return filled;
}

std::string NameTemplate::fill_with(const std::string& text) const {
  return fill({.id = {}, .record = pack({})}, [&](std::string_view) { return text; });
}

}  // namespace tarry::sinks
