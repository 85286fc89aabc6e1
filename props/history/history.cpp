#include "props/history/history.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

namespace tarry::props {
namespace {

bool is_plain(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; });
}

/// Bytes that are not UTF-8 become one character each, as in Latin-1, so that distinct keys stay distinct.
std::string json_string(const std::string& text) {
  if (is_plain(text)) return fmt::format("\"{}\"", text);
  try {
    return nlohmann::json(text).dump();
  } catch (const nlohmann::json::type_error&) {
    std::string escaped = "\"";
    for (const char byte : text) escaped += fmt::format("\\u{:04x}", static_cast<unsigned char>(byte));
    return escaped + '"';
  }
}

std::uint64_t number(RecordId id) { return static_cast<std::uint64_t>(id); }

std::string fields(const Produced& e) {
  const std::string text = fmt::format(
      R"("produced","id":{},"topic":{},"partition":{},"partitions":{},"offset":{},"key":{},"sent":{},"timestamp":{})",
      number(e.id), json_string(e.topic), e.partition, e.partitions, e.offset,
      e.key ? json_string(*e.key) : "null", e.sent.count(), e.timestamp.count());
  return e.due ? fmt::format(R"({},"due":{})", text, e.due->count()) : text;
}

std::string fields(const Cancelled& e) { return fmt::format(R"("cancelled","id":{})", number(e.id)); }

std::string fields(const Released& e) {
  return fmt::format(R"("released","id":{},"route":{})", number(e.id), json_string(e.route));
}

std::string fields(const Delivered& e) {
  std::string text = fmt::format(R"("{}","id":{},"route":{})", e.dead_letter ? "dead_lettered" : "delivered",
                                 e.id ? std::to_string(number(*e.id)) : "null", json_string(e.route));
  if (e.partition) text += fmt::format(R"(,"partition":{})", *e.partition);
  return text + fmt::format(R"(,"instance":{})", e.instance);
}

std::string fields(const Dropped& e) {
  return fmt::format(R"("dropped","id":{},"route":{})", number(e.id), json_string(e.route));
}

std::string fields(const Fetched& e) {
  return fmt::format(R"("fetched","route":{},"partition":{},"begin":{},"end":{},"instance":{})",
                     json_string(e.route), e.partition, e.begin, e.end, e.instance);
}

std::string fields(const Assigned& e) {
  return fmt::format(R"("assigned","route":{},"instance":{},"partitions":[{}])", json_string(e.route),
                     e.instance, fmt::join(e.partitions, ","));
}

std::string fields(const Committed& e) {
  return fmt::format(R"("committed","route":{},"partition":{},"offset":{},"instance":{})",
                     json_string(e.route), e.partition, e.offset, e.instance);
}

std::string fields(const Fault& e) {
  std::string text = fmt::format(R"("fault","kind":{},"until":{})", json_string(e.kind),
                                 e.until == never ? "null" : std::to_string(e.until.count()));
  if (e.instance != 0) text += fmt::format(R"(,"instance":{})", e.instance);
  if (!e.route.empty()) text += fmt::format(R"(,"route":{})", json_string(e.route));
  if (e.key) text += fmt::format(R"(,"key":{})", json_string(*e.key));
  if (e.effects.clock_step != Duration::zero()) {
    text += fmt::format(R"(,"by":{})", e.effects.clock_step.count());
  }
  return text;
}

std::string fields(const InstanceChanged& e) {
  constexpr std::array states{"started", "stopped", "killed", "expelled", "failed"};
  std::string text = fmt::format(R"("instance","instance":{},"state":"{}")", e.instance,
                                 states.at(static_cast<std::size_t>(e.state)));
  if (!e.detail.empty()) text += fmt::format(R"(,"detail":{})", json_string(e.detail));
  return text;
}

std::string fields(const BufferPeak& e) {
  return fmt::format(R"("buffer_peak","instance":{},"bytes":{},"reached":{})", e.instance, e.bytes,
                     e.reached.count());
}

}  // namespace

std::string to_json(const Event& event) {
  return std::visit(
      [](const auto& e) { return fmt::format(R"({{"t":{},"type":{}}})", e.t.count(), fields(e)); }, event);
}

}  // namespace tarry::props
