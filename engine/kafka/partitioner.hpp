#pragma once

#include <librdkafka/rdkafka.h>

#include <cstdint>
#include <functional>

#include "engine/core/route/route_settings.hpp"

namespace tarry::kafka {

/// Empty for KeyHash::none.
core::PartitionForKey partition_for_key(KeyHash hash);

/// Places keys as the configured partitioner does, but leaves nothing to chance: a record that is sent again
/// must go where it went before. It is also the only place where a producer says how many partitions it knows
/// of.
class Partitioner {
 public:
  struct Choice {
    std::int32_t partitions;  ///< To choose among. Zero fails the message, as for an unknown partition.
    std::uint64_t spread;     ///< Taken modulo that, for a message that would have gone to a random one.
    std::optional<std::int32_t> fixed{};  ///< Whatever its key.
  };
  /// Called for every message, on any thread, with its opaque.
  using Placer = std::function<Choice(std::int32_t known_partitions, void* message)>;

  explicit Partitioner(Placer placer) : placer_{std::move(placer)} {}

  /// This must outlive the client that is made from `conf`, and not move.
  void attach(rd_kafka_conf_t& conf);

  /// Where a message goes if the placer makes this choice.
  [[nodiscard]] std::int32_t choose(std::optional<std::string_view> key, Choice choice) const;

 private:
  static std::int32_t place(const rd_kafka_topic_t* topic, const void* key, std::size_t size,
                            std::int32_t partitions, void* partitioner, void* message);

  Placer placer_;
  decltype(&place) by_key_ = nullptr;
  bool spreads_null_keys_ = false;
};

}  // namespace tarry::kafka
