#pragma once

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "props/history/history.hpp"
#include "sim/base/record.hpp"
#include "sim/recorder/route_progress.hpp"

namespace tarry::sim {

/// The place of a record in one route's source.
struct SourcePosition {
  RouteProgress* progress;  ///< The route that reads the source.
  props::RecordId id;       ///< The record's id in the history.
  RouteProgress::Place place;
};

/// Finds the source record that a delivered record came from.
///
/// A record is recognised by the id that its workload wrote into it. That id usually has one position. It has
/// several if two routes read one topic, or if one route's target is another's source.
class SourceIndex {
 public:
  /// The workloads' records have the ids below `workload_records`.
  explicit SourceIndex(std::size_t workload_records) : positions_(workload_records) {}

  // Each `id` here is one that a workload wrote into a record.

  /// A record with this id may come, although no workload gives it.
  void expect(props::RecordId id) {
    positions_.resize(std::max(positions_.size(), static_cast<std::size_t>(id) + 1));
  }
  /// Leaves out an id in the record that no workload gave.
  [[nodiscard]] std::vector<props::RecordId> known_ids_in(const Record& record) const;
  /// Adds the position of a record with these known ids.
  void add(std::span<const props::RecordId> ids, const SourcePosition& position);

  /// For a record that an instance has written to a topic. Considers only the routes that write to that
  /// topic.
  [[nodiscard]] std::optional<SourcePosition> find_for_topic(props::RecordId id, const Record& record,
                                                             std::string_view topic,
                                                             std::string_view client_id) const;
  /// The same for each id in the record.
  [[nodiscard]] std::vector<SourcePosition> find_all_for_topic(const Record& record, std::string_view topic,
                                                               std::string_view client_id) const;
  /// For a record that a route's receiver has accepted. Prefers the position that `claimed_source` names.
  [[nodiscard]] std::optional<SourcePosition> find_for_route(
      props::RecordId id, const RouteProgress& progress,
      const std::optional<std::string>& claimed_source) const;
  /// How many times a record with these known ids has been appended to the route's source. All records
  /// without an id count as one.
  [[nodiscard]] std::size_t count_copies(std::span<const props::RecordId> ids,
                                         const RouteProgress& progress) const;

 private:
  [[nodiscard]] std::span<const SourcePosition> positions_of(props::RecordId id) const;

  std::vector<absl::InlinedVector<SourcePosition, 1>> positions_;  ///< By the id that the workload gave.
  std::map<const RouteProgress*, std::size_t> records_without_id_;
};

/// Whether the topic is one of the route's targets, or its dead-letter topic.
bool writes_to(const Route& route, std::string_view topic);

/// Whether this is the client id that the engine gives the route's clients by default. It serves only to
/// choose between routes that have a topic in common, where nothing else on the wire tells them apart.
bool is_client_of(const Route& route, std::string_view client_id);

}  // namespace tarry::sim
