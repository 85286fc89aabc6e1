#include "sim/recorder/source_index.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "sim/recorder/delivered_record.hpp"
#include "sim/workload/payload.hpp"

namespace tarry::sim {
namespace {

std::string to_text(const SourcePosition& position) {
  return fmt::format("{}/{}/{}", position.progress->route().from, position.place.partition,
                     position.place.offset);
}

}  // namespace

void SourceIndex::add(const Record& record, const SourcePosition& position) {
  if (const std::optional<std::size_t> index = index_of(record)) positions_[*index].push_back(position);
}

std::optional<SourcePosition> SourceIndex::find_for_topic(const Record& record, std::string_view topic,
                                                          std::string_view client_id) const {
  // There is more than one candidate only where routes branch and meet again.
  const auto likelihood = [&](const SourcePosition& position) {
    return std::tuple{is_client_of(position.progress->route(), client_id),
                      claimed_source(record, /*is_dead_letter=*/false) == to_text(position),
                      !position.progress->is_finished(position.place)};
  };
  std::optional<SourcePosition> best;
  for (const SourcePosition& position : positions_of(record)) {
    if (!writes_to(position.progress->route(), topic)) continue;
    if (!best || likelihood(position) > likelihood(*best)) best = position;
  }
  return best;
}

std::optional<SourcePosition> SourceIndex::find_for_route(
    const Record& record, const RouteProgress& progress,
    const std::optional<std::string>& claimed_source) const {
  std::optional<SourcePosition> best;
  for (const SourcePosition& position : positions_of(record)) {
    if (position.progress == &progress && (!best || claimed_source == to_text(position))) best = position;
  }
  return best;
}

std::optional<std::size_t> SourceIndex::index_of(const Record& record) const {
  const std::optional<props::RecordId> id = id_of(record);
  if (!id || static_cast<std::size_t>(*id) >= positions_.size()) return std::nullopt;
  return static_cast<std::size_t>(*id);
}

std::span<const SourcePosition> SourceIndex::positions_of(const Record& record) const {
  if (const std::optional<std::size_t> index = index_of(record)) return positions_[*index];
  return {};
}

bool writes_to(const Route& route, std::string_view topic) {
  return route.to == topic || route.dead_letter == topic || std::ranges::count(route.targets, topic) > 0;
}

bool is_client_of(const Route& route, std::string_view client_id) {
  constexpr std::string_view prefix = "tarry.";
  return client_id.starts_with(prefix) && client_id.substr(prefix.size()) == route.name;
}

}  // namespace tarry::sim
