#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>

#include "props/history/record_id.hpp"
#include "sim/base/record.hpp"
#include "sim/scenario/scenario.hpp"

namespace tarry::sim {

/// Finds the replacements and cancels in which an operator's `schedules add` has a part. A workload reports
/// only those among its own records.
///
/// Each method takes a record that was appended to a source, and returns the schedule that this record ends.
class AddedSchedules {
 public:
  explicit AddedSchedules(const Scenario& scenario);

  std::optional<props::RecordId> on_added(std::string_view topic, const Record& record, props::RecordId id);
  std::optional<props::RecordId> on_workload_record(std::string_view topic, const Record& record);

 private:
  /// The topic, the record's key and the schedule id.
  using Name = std::tuple<std::string, Bytes, std::string>;

  struct Latest {
    std::optional<props::RecordId> id;  ///< Empty after a cancel.
    bool is_added = false;
  };

  [[nodiscard]] std::optional<Name> name_of(std::string_view topic, const Record& record) const;

  /// By source. Empty if the scenario has no command, so that other runs keep no names.
  std::map<std::string, Schedule, std::less<>> formats_;
  std::map<Name, Latest> latest_;
};

}  // namespace tarry::sim
