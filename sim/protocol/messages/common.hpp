#pragma once

#include "sim/protocol/error.hpp"
#include "sim/protocol/fields.hpp"

// The parts that several messages share.
namespace tarry::sim::protocol {

/// A broker's node id. Brokers are numbered from 1.
enum class BrokerId : std::int32_t {};
inline constexpr BrokerId no_broker{-1};

enum class IsolationLevel : std::int8_t { read_uncommitted, read_committed };

/// A producer id, with the epoch that fences earlier producers of the same id.
struct ProducerId {
  std::int64_t id = -1;
  std::int16_t epoch = -1;

  bool operator==(const ProducerId&) const = default;
};

// Fields that the simulator always writes with the same value.
constexpr Milliseconds no_throttle() { return {}; }
constexpr std::int32_t no_authorized_operations() { return INT32_MIN; }
constexpr BrokerId no_replica() { return no_broker; }
inline NullableString no_text() { return {}; }

/// For a table, where older versions have one thing and newer ones an array of them.
template <typename T>
T& only_element(std::vector<T>& array) {
  array.resize(1);
  return array.front();
}

/// One topic's part of a message. From `FirstVersionById` on, the topic has an id and no name.
template <typename Partition, Version FirstVersionById = no_version>
struct TopicOf {
  std::string name{};
  std::vector<Partition> partitions{};
  Uuid id{};

  void fields(Fields& f) { f.before(FirstVersionById, name).since(FirstVersionById, id).always(partitions); }
};

template <typename Partition>
using ByTopic = std::vector<TopicOf<Partition>>;

struct PartitionError {
  std::int32_t index = 0;
  Error error = Error::none;

  void fields(Fields& f) { f.always(index, error); }
};

/// Builds a response's topics from those of its request. `answer(topic, partition)` gives each partition's
/// part.
template <typename Asked, Version FirstVersionById>
auto answer_each(const std::vector<TopicOf<Asked, FirstVersionById>>& topics, auto answer) {
  using Answer = decltype(answer(topics.front(), topics.front().partitions.front()));
  std::vector<TopicOf<Answer, FirstVersionById>> answers;
  answers.reserve(topics.size());
  for (const auto& topic : topics) {
    auto& partitions =
        answers.emplace_back(TopicOf<Answer, FirstVersionById>{topic.name, {}, topic.id}).partitions;
    partitions.reserve(topic.partitions.size());
    for (const Asked& partition : topic.partitions) partitions.push_back(answer(topic, partition));
  }
  return answers;
}

}  // namespace tarry::sim::protocol
