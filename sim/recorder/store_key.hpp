#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

// The recorder's own decoder for the keys of store records. It is written from docs/schedules.md and shares
// no code with the engine, so that a mistake in the engine's encoder cannot be cancelled out by the same one
// here.
namespace tarry::sim {

/// Identifies one schedule in a route's store.
struct StoreKey {
  std::int32_t partition = 0;     ///< The scheduled record's partition in the source.
  std::int64_t offset = 0;        ///< The scheduled record's offset in the source.
  std::int64_t timestamp_ms = 0;  ///< -1 if the record has no timestamp.
  std::int64_t due_ms = 0;        ///< 0 if the record is unreadable.

  bool operator==(const StoreKey&) const = default;
};

/// Empty if the key does not begin with "tarry/", which means that another program wrote it. Throws
/// HarnessError if the key is damaged or has a later version, because the recorder then cannot tell what the
/// store holds.
std::optional<StoreKey> decode_store_key(std::string_view key);

}  // namespace tarry::sim
