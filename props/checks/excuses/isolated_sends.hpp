#pragma once

#include <map>
#include <span>
#include <string_view>

#include "props/checks/excuses/obstacle.hpp"
#include "props/checks/record_history.hpp"

namespace tarry::props {

/// After a route has given up on a record, it sends that key to Kafka outside any batch, until a record of
/// the key is accepted. The producer for those sends may have to start first.
class IsolatedSends {
 public:
  /// Takes the records of one route, which must outlive this object.
  IsolatedSends(std::span<const RecordHistory> records, Duration start_producer);

  /// The excuse of a record that became ready in such a time. Otherwise its ready time.
  [[nodiscard]] Excuse excuse_for(const RecordHistory& record) const;

 private:
  /// By key, and by their `begin`. Each lasts from a record that was given up until the key's next delivery.
  std::map<std::string_view, std::map<Instant, Obstacle>> obstacles_;
};

}  // namespace tarry::props
