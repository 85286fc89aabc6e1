#pragma once

#include <cstdint>
#include <map>

#include "props/history/history.hpp"
#include "sim/base/record.hpp"
#include "sim/scenario/scenario.hpp"

namespace tarry::sim {

/// Remembers how the brokers appended the records of the workloads that use the ordered producer.
///
/// `tarry::Producer` does not tell its caller all that a `produced` event needs. The recorder sees the rest
/// at the brokers and adds it here, and the workload looks it up once the record is acknowledged.
class OrderedAppends {
 public:
  struct Append {
    std::uint64_t rank = 0;  ///< Ascends in the order in which the brokers appended the records.
    Instant timestamp{};     ///< The record's timestamp, which the producer chose.
    std::int32_t partitions =
        0;  ///< The largest partition count under which the producer can have placed it.
  };

  /// The scenario must outlive this object.
  explicit OrderedAppends(const Scenario& scenario) : scenario_{&scenario} {}

  /// `partitions` is the topic's present count. Ignores a repeat, and a record of any other kind of workload.
  void add(props::RecordId id, const Record& record, Instant timestamp, std::int32_t partition,
           std::int32_t partitions);
  /// Throws std::out_of_range if the record has not been appended.
  [[nodiscard]] const Append& at(props::RecordId id) const { return appends_.at(id); }

 private:
  const Scenario* scenario_;
  std::map<props::RecordId, Append> appends_;
};

}  // namespace tarry::sim
