#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "engine/core/schedule/agenda.hpp"

// What a Scheduler asks of Kafka, and the answers.
namespace tarry::core {

/// One record for the store.
struct Write {
  std::int32_t shelf;
  PartitionId partition;
  Rank rank;
  Name name{};
  std::shared_ptr<const Record> record{};  ///< Null for a tombstone.
};

/// Where one ownership of a source partition keeps its schedules.
struct Holding {
  PartitionId partition;
  Epoch epoch;
  std::int32_t shelf;
};

/// Read all that was committed to these shelves, and report one Restored for each holding.
struct Restore {
  std::vector<Holding> holdings;
};

struct Restored {
  Holding holding;
  Agenda agenda;
};

/// Fetch these records from the store, and report one Loaded for each.
struct Load {
  Holding holding;
  std::vector<Entry> entries;
};

struct Loaded {
  Holding holding;
  Rank rank;
  std::shared_ptr<const Record> record;  ///< Null if the store no longer has it.
};

/// Count the source's partitions, then find where they end, and report one Sounding. If the count is `known`,
/// only these ends are needed.
struct Sound {
  std::int32_t known;
  std::vector<PartitionId> partitions;
};

struct Sounding {
  std::int32_t partitions = 0;  ///< Zero if it failed.
  std::map<PartitionId, Offset> ends{};
};

/// Read every partition of the source from here, instead of what was being read, and keep reporting Sighted.
struct Look {
  std::uint64_t tour;
  std::vector<Offset> from;  ///< By partition. Empty to stop.
};

/// A record that cancels or replaces whatever had its name before.
struct Sighting {
  Name name;
  PartitionId partition;
  Timestamp stamp;
  bool cancels;
  std::optional<PartitionId> home;  ///< Of its key, among the present partitions.
};

struct Sighted {
  std::uint64_t tour;
  std::vector<Sighting> sightings{};
  std::map<PartitionId, Offset> positions{};  ///< Of the partitions that have advanced.
};

using Errand = std::variant<Restore, Load, Sound, Look>;

/// Tell the operator what became of a schedule without any send.
struct Notice {
  enum class Kind : std::uint8_t { cancelled, unreadable, missing };

  Kind kind;
  Ticket ticket;
  std::string reason{};
};

}  // namespace tarry::core
