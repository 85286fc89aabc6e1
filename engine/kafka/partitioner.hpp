#pragma once

#include <librdkafka/rdkafka.h>

#include <cstdint>
#include <functional>

#include "engine/core/route/route_settings.hpp"

namespace tarry::kafka {

/// The function that gives a key's home partition in a source whose producers use this hash. Empty for
/// KeyHash::none, which says that the producers follow no known rule. KeyHash::automatic gives the likeliest
/// one.
core::PartitionForKey partition_for_key(KeyHash hash);

/// Those that the source's producers may use. None if the route does not follow keys through an expansion.
std::vector<core::PartitionForKey> possible_partitioners(const Route& route);

/// The partitioner of the engine's producers. It hashes keys as the configured `partitioner` does, but it
/// never chooses at random, because a record that is sent again must go to the same partition as before.
///
/// Its callback is also the only place where librdkafka tells how many partitions the producer knows of.
class Partitioner {
 public:
  /// How to choose the partition of one message.
  struct Choice {
    /// The partition count to choose among. Zero fails the message with an "unknown partition" error, which
    /// is how a caller gets a message back that it must not place yet.
    std::int32_t partitions;
    /// A message that would have gone to a random partition goes to this number modulo `partitions`.
    std::uint64_t keyless_seed;
    /// If set, the message goes to this partition, whatever its key.
    std::optional<std::int32_t> fixed_partition{};
  };
  /// Called for every message, on any thread. `message` is the opaque pointer that it was produced with.
  using ChoiceFn = std::function<Choice(std::int32_t known_partitions, void* message)>;

  explicit Partitioner(ChoiceFn choice_fn) : choice_fn_{std::move(choice_fn)} {}

  /// Installs the partitioner in `conf`. It must then outlive the client that is made from `conf`, and must
  /// not move. Throws ConfigError if the configured `partitioner` is not supported.
  void attach(rd_kafka_conf_t& conf);

  /// The partition to which a message with this key goes under this choice.
  [[nodiscard]] std::int32_t partition_for(std::optional<std::string_view> key, Choice choice) const;

 private:
  static std::int32_t partitioner_callback(const rd_kafka_topic_t* topic, const void* key, std::size_t size,
                                           std::int32_t known_partitions, void* partitioner, void* message);

  ChoiceFn choice_fn_;
  decltype(&partitioner_callback) hash_key_ = nullptr;
  bool spreads_null_keys_ = false;
};

}  // namespace tarry::kafka
