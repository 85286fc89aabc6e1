#include "engine/commands/source_placement.hpp"

#include "engine/core/delay/key_placement.hpp"
#include "engine/kafka/message.hpp"
#include "engine/kafka/partitioner.hpp"

namespace tarry::commands {

SourcePlacement::SourcePlacement(RouteClient& client)
    : partitions_{client.count_partitions(client.route().from)} {
  constexpr std::int64_t newest_offsets_read = 100;  // Of each partition.
  const Route& route = client.route();
  likeliest_ = kafka::possible_partitioners({.partitioner = route.partitioner});
  if (likeliest_.size() <= 1) return;

  kafka::Ranges newest = client.log_ranges(route.from);
  for (auto& [id, range] : newest) range.begin = std::max(range.begin, range.end + -newest_offsets_read);
  // A partitioner scores for each record that it explains under today's count. One that it cannot explain at
  // all rules it out.
  constexpr std::int64_t ruled_out = INT32_MIN;
  std::vector<std::int64_t> scores(likeliest_.size());
  client.read(route.from, newest, [&](const rd_kafka_message_t& message) {
    if (message.key == nullptr) return;
    for (std::size_t i = 0; i < scores.size(); ++i) {
      const std::int32_t count = core::last_count_explaining(
          {&likeliest_[i], 1}, PartitionId{message.partition}, kafka::key_of(message), partitions_);
      scores[i] += count == 0 ? ruled_out : count / partitions_;
    }
  });
  const std::int64_t best = std::max<std::int64_t>(std::ranges::max(scores), 0);
  for (std::size_t i = 0; core::PartitionForKey & each : std::exchange(likeliest_, {})) {
    if (scores[i++] == best) likeliest_.push_back(std::move(each));
  }
}

PartitionId SourcePlacement::partition_for(const Bytes& key, std::optional<PartitionId> earlier) const {
  const PartitionId fallback =
      std::clamp(earlier.value_or(PartitionId{}), PartitionId{}, PartitionId{partitions_ - 1});
  if (!key || (likeliest_.empty() && earlier)) return fallback;
  if (likeliest_.empty())
    return kafka::partition_for_key(KeyHash::murmur2)(*key, partitions_).value_or(fallback);
  const auto fit = [&](const core::PartitionForKey& each) {
    return earlier ? core::last_count_explaining({&each, 1}, fallback, *key, partitions_) : 0;
  };
  return (*std::ranges::max_element(likeliest_, {}, fit))(*key, partitions_).value_or(fallback);
}

}  // namespace tarry::commands
