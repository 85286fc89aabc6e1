#include "engine/base/command.hpp"

#include <algorithm>

#include "engine/base/hash.hpp"
#include "engine/base/text.hpp"

namespace tarry {
namespace {

constexpr std::string_view redrive_header = "tarry-redrive";

bool admits(BytesView mark, const Route& route) {
  const std::string value{mark.value_or("")};
  return !value.starts_with(route.from + ' ') || is_or_was_group(route, value.substr(route.from.size() + 1));
}

}  // namespace

Header redrive_mark(const Route& route) {
  return {std::string{redrive_header}, route.from + ' ' + route.group};
}

bool take_redrive_mark(Record& record, const Route& route) {
  if (record.headers.empty() || record.headers.back().name != redrive_header) return true;
  const Header mark = std::move(record.headers.back());
  record.headers.pop_back();
  return admits(mark.value, route);
}

bool take_redrive_mark(RecordView& record, const Route& route) {
  if (record.headers.empty() || record.headers.back().name != redrive_header) return true;
  const HeaderView mark = record.headers.back();
  record.headers = record.headers.first(record.headers.size() - 1);
  return admits(mark.value, route);
}

bool is_or_was_group(const Route& route, const std::string& group) {
  return group == route.group || route.start == "group:" + group;
}

std::string topic_named_after(const std::string& stem, std::string_view suffix) {
  constexpr std::size_t longest_kept = 200;
  std::string name = stem.substr(0, longest_kept);
  std::ranges::replace_if(
      name, [](char c) { return topic_name_characters.find(c) == std::string_view::npos; }, '_');
  if (name != stem) name += '-' + std::to_string(hash_of(stem));
  return name.append(suffix);
}

}  // namespace tarry
