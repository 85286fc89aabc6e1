#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine/core/dispatch/send.hpp"
#include "engine/sinks/added_headers.hpp"

namespace tarry::kafka {

/// Supplies the added headers for a send, by calling its second argument once for each.
using HeaderAdder = std::function<void(const core::Send&, const sinks::AddHeader&)>;

/// The settings of a Kafka sink, transactional or not: where it writes, and how.
struct Destination {
  std::string name;  ///< Used in logs and in the client id.
  std::string topic;
  Ordering ordering = Ordering::key;
  Retry retry{};
  /// Whether the engine may give up on a record. If so, and `retry` has a limit, a batch is not retried
  /// forever.
  bool gives_up = false;
  HeaderAdder header_adder{};               ///< If empty, no headers are added.
  std::vector<std::string> other_topics{};  ///< The topics that a send may name in place of `topic`.
  std::string store{};  ///< The route's store, if it has one. Writes to it are compressed.
  /// Whether a batch in doubt stays with its producer, whose retry cannot repeat it, for as long as possible.
  /// A moved key then waits for its old partition while that is failing.
  bool avoids_repeats = false;
};

inline std::vector<std::string> topics_of(const Destination& destination) {
  std::vector topics{destination.topic};
  topics.insert(topics.end(), destination.other_topics.begin(), destination.other_topics.end());
  return topics;
}

}  // namespace tarry::kafka
