#pragma once

#include <optional>
#include <vector>

#include "engine/commands/route_client.hpp"
#include "engine/core/route/route_settings.hpp"

namespace tarry::commands {

/// Chooses the source partition for a record that a command writes: the one that the source's own producers
/// would choose. Unless the route names their partitioner, the source's newest records show which it is.
class SourcePlacement {
 public:
  explicit SourcePlacement(RouteClient& client);

  /// `earlier` is where the producers once put a record of this key.
  [[nodiscard]] PartitionId partition_for(const Bytes& key,
                                          std::optional<PartitionId> earlier = std::nullopt) const;

 private:
  std::int32_t partitions_;
  std::vector<core::PartitionForKey> likeliest_;  ///< Empty if the producers follow no known rule.
};

}  // namespace tarry::commands
