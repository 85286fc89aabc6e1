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

void SourceIndex::add(std::span<const props::RecordId> ids, const SourcePosition& position) {
  if (ids.empty()) ++records_without_id_[position.progress];
  for (const props::RecordId id : ids) positions_[static_cast<std::size_t>(id)].push_back(position);
}

std::optional<SourcePosition> SourceIndex::find_for_topic(props::RecordId id, const Record& record,
                                                          std::string_view topic,
                                                          std::string_view client_id) const {
  // There is more than one candidate only where routes branch and meet again.
  const auto likelihood = [&](const SourcePosition& position) {
    return std::tuple{
        is_client_of(position.progress->route(), client_id),
        claimed_source(record, topic == position.progress->route().dead_letter) == to_text(position),
        !position.progress->is_finished(position.place)};
  };
  std::optional<SourcePosition> best;
  for (const SourcePosition& position : positions_of(id)) {
    if (!writes_to(position.progress->route(), topic)) continue;
    if (!best || likelihood(position) > likelihood(*best)) best = position;
  }
  return best;
}

std::vector<SourcePosition> SourceIndex::find_all_for_topic(const Record& record, std::string_view topic,
                                                            std::string_view client_id) const {
  std::vector<SourcePosition> positions;
  for (const props::RecordId id : ids_in(record)) {
    if (const auto position = find_for_topic(id, record, topic, client_id)) positions.push_back(*position);
  }
  return positions;
}

std::optional<SourcePosition> SourceIndex::find_for_route(
    props::RecordId id, const RouteProgress& progress,
    const std::optional<std::string>& claimed_source) const {
  std::optional<SourcePosition> best;
  for (const SourcePosition& position : positions_of(id)) {
    if (position.progress == &progress && (!best || claimed_source == to_text(position))) best = position;
  }
  return best;
}

std::size_t SourceIndex::count_copies(std::span<const props::RecordId> ids,
                                      const RouteProgress& progress) const {
  if (!ids.empty())
    return static_cast<std::size_t>(
        std::ranges::count(positions_of(ids.front()), &progress, &SourcePosition::progress));
  const auto found = records_without_id_.find(&progress);
  return found == records_without_id_.end() ? 0 : found->second;
}

std::vector<props::RecordId> SourceIndex::known_ids_in(const Record& record) const {
  std::vector<props::RecordId> ids = ids_in(record);
  std::erase_if(ids, [&](props::RecordId id) { return static_cast<std::size_t>(id) >= positions_.size(); });
  return ids;
}

std::span<const SourcePosition> SourceIndex::positions_of(props::RecordId id) const {
  if (const auto index = static_cast<std::size_t>(id); index < positions_.size()) return positions_[index];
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
