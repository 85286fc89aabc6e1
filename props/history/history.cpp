#include "props/history/history.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

namespace tarry::props {
namespace {

bool needs_no_escaping(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; });
}

/// If the text is not UTF-8, each byte becomes one character, as in Latin-1.
/// This keeps distinct keys distinct.
std::string json_string(const std::string& text) {
  if (needs_no_escaping(text)) return fmt::format("\"{}\"", text);
  try {
    return nlohmann::json(text).dump();
  } catch (const nlohmann::json::type_error&) {
    std::string escaped = "\"";
    for (const char byte : text) escaped += fmt::format("\\u{:04x}", static_cast<unsigned char>(byte));
    return escaped + '"';
  }
}

std::uint64_t number(RecordId id) { return static_cast<std::uint64_t>(id); }

// Each overload gives the value of "type", followed by the other fields of one type of event.
std::string json_fields(const Produced& event) {
  const std::string text = fmt::format(
      R"("produced","id":{},"topic":{},"partition":{},"partitions":{},"offset":{},"key":{},"sent":{},"timestamp":{})",
      number(event.id), json_string(event.topic), event.partition, event.partitions, event.offset,
      event.key ? json_string(*event.key) : "null", event.sent.count(), event.timestamp.count());
  return event.due ? fmt::format(R"({},"due":{})", text, event.due->count()) : text;
}

std::string json_fields(const Cancelled& event) {
  return fmt::format(R"("cancelled","id":{})", number(event.id));
}

std::string json_fields(const Released& event) {
  return fmt::format(R"("released","id":{},"route":{})", number(event.id), json_string(event.route));
}

std::string json_fields(const Delivered& event) {
  std::string text =
      fmt::format(R"("{}","id":{},"route":{})", event.dead_letter ? "dead_lettered" : "delivered",
                  event.id ? std::to_string(number(*event.id)) : "null", json_string(event.route));
  if (event.partition) text += fmt::format(R"(,"partition":{})", *event.partition);
  return text + fmt::format(R"(,"instance":{})", event.instance);
}

std::string json_fields(const Dropped& event) {
  return fmt::format(R"("dropped","id":{},"route":{})", number(event.id), json_string(event.route));
}

std::string json_fields(const Fetched& event) {
  return fmt::format(R"("fetched","route":{},"partition":{},"begin":{},"end":{},"instance":{})",
                     json_string(event.route), event.partition, event.begin, event.end, event.instance);
}

std::string json_fields(const Assigned& event) {
  return fmt::format(R"("assigned","route":{},"instance":{},"partitions":[{}])", json_string(event.route),
                     event.instance, fmt::join(event.partitions, ","));
}

std::string json_fields(const Committed& event) {
  return fmt::format(R"("committed","route":{},"partition":{},"offset":{},"instance":{})",
                     json_string(event.route), event.partition, event.offset, event.instance);
}

std::string json_fields(const CommittedInOtherGroup& event) {
  return fmt::format(R"("committed_in_other_group","route":{},"group":{},"instance":{})",
                     json_string(event.route), json_string(event.group), event.instance);
}

std::string json_fields(const Fault& event) {
  std::string text = fmt::format(R"("fault","kind":{},"until":{})", json_string(event.kind),
                                 event.until == never ? "null" : std::to_string(event.until.count()));
  if (event.instance != 0) text += fmt::format(R"(,"instance":{})", event.instance);
  if (!event.route.empty()) text += fmt::format(R"(,"route":{})", json_string(event.route));
  if (event.key) text += fmt::format(R"(,"key":{})", json_string(*event.key));
  if (event.effects.clock_step != Duration::zero()) {
    text += fmt::format(R"(,"by":{})", event.effects.clock_step.count());
  }
  return text;
}

std::string json_fields(const InstanceChanged& event) {
  constexpr std::array states{"started", "stopped", "killed", "expelled", "failed"};
  std::string text = fmt::format(R"("instance","instance":{},"state":"{}")", event.instance,
                                 states.at(static_cast<std::size_t>(event.state)));
  if (!event.detail.empty()) text += fmt::format(R"(,"detail":{})", json_string(event.detail));
  return text;
}

std::string json_fields(const BufferPeak& event) {
  return fmt::format(R"("buffer_peak","instance":{},"bytes":{},"reached":{})", event.instance, event.bytes,
                     event.reached.count());
}

}  // namespace

std::string to_json(const Event& event) {
  return std::visit(
      [](const auto& typed) {
        return fmt::format(R"({{"t":{},"type":{}}})", typed.t.count(), json_fields(typed));
      },
      event);
}

}  // namespace tarry::props
