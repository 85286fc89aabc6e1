#pragma once

#include <optional>
#include <string>

#include "engine/base/record.hpp"

// Reads the dead letters that Tarry or Spring Kafka has written.
namespace tarry::commands {

struct DeadLetter {
  /// The same for every copy of the letter. It names the original record if the headers do, and otherwise the
  /// letter's own place.
  std::string id;
  WallTime written;
  std::optional<PartitionId> source_partition;  ///< If it came from the route's source.
  Record original;                              ///< Without the headers that dead-lettering added.
  bool is_from_spring = false;
};

/// Empty if the record is another route's, or another service's.
std::optional<DeadLetter> read_dead_letter(Record record, PartitionId partition, const Route& route,
                                           const Config& config);

}  // namespace tarry::commands
