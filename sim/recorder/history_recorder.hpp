#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "props/history/history.hpp"
#include "sim/cluster/broker_observer.hpp"
#include "sim/recorder/added_schedules.hpp"
#include "sim/recorder/buffer_gauge.hpp"
#include "sim/recorder/drop_detector.hpp"
#include "sim/recorder/route_progress.hpp"
#include "sim/recorder/source_records.hpp"
#include "sim/recorder/stray_activity.hpp"
#include "sim/recorder/topic_dump.hpp"
#include "sim/scenario/scenario.hpp"
#include "sim/workload/ordered_appends.hpp"

namespace tarry::sim {

/// Writes the history of a simulated run from what the brokers and the receivers saw. It never asks the
/// subject anything, so it works for any subject. It also tells the run when every record is finished.
///
/// If one route's target is another route's source, a delivery there is also recorded as a newly produced
/// record, with an id of its own. The methods never block.
class HistoryRecorder final : public BrokerObserver {
 public:
  /// The scenario and the history must outlive the recorder.
  HistoryRecorder(const Scenario& scenario, props::History& history);
  HistoryRecorder(const HistoryRecorder&) = delete;
  HistoryRecorder& operator=(const HistoryRecorder&) = delete;
  ~HistoryRecorder() = default;

  void appended(const ClientInfo& client, const Append& append) override;
  void withheld(const ClientInfo& client, const Append& append) override;
  void rejected(const ClientInfo& client, const ProducedBatch& batch, std::size_t max_bytes) override;
  void overtaken(const ClientInfo& client, const RefusedBatch& batch) override;
  void deleted(const Deletion& deletion) override;
  void topic_deleted(std::string_view topic) override;
  void fetched(const ClientInfo& client, std::string_view topic, std::int32_t partition, std::int64_t begin,
               std::int64_t end) override;
  void committed(const ClientInfo& client, std::string_view group, const CommittedOffset& offset) override;
  void assigned(const ClientInfo& client, std::string_view group,
                const PartitionsByTopic& partitions) override;
  void expelled(const ClientInfo& client, std::string_view group) override;
  void asked_for_missing_topic(const ClientInfo& client, std::string_view topic) override;
  void asked_for_session(const ClientInfo& client, Duration timeout) override;

  /// The route's receiver has accepted a record with these ids in it. `event` holds the fields that only the
  /// receiver knows.
  void received(const Route& route, const Record& record, const std::vector<props::RecordId>& ids,
                const props::Delivered& event);

  /// The route's receiver has failed an attempt with a record that claims to come from `source`.
  void failed(const Route& route, const std::vector<props::RecordId>& ids,
              const std::optional<std::string>& source, props::AttemptFailed event);

  /// An id to write into a record that no workload makes.
  props::RecordId new_token() { return sources_.new_token(); }

  [[nodiscard]] const StrayActivity& stray_activity() const { return stray_; }
  /// Kept only if the scenario has an invariant.
  [[nodiscard]] const TopicDumps& topic_dumps() const { return dumps_; }
  /// The longest session that an instance has asked a classic group for.
  [[nodiscard]] std::optional<Duration> session_timeout() const { return session_timeout_; }
  [[nodiscard]] const OrderedAppends& ordered_appends() const { return ordered_appends_; }
  /// The route on whose behalf an instance sends this batch. Null if no route writes to the topic.
  [[nodiscard]] const Route* route_of(const ClientInfo& client, const ProducedBatch& batch);

  /// Adds the records of an instance's batch to the event of its failure.
  void name_records(props::AttemptFailed& event, const ClientInfo& client, const ProducedBatch& batch,
                    const std::function<bool(const Record&)>& could_fail_alone) const;

  /// Whether every route has finished and committed all the records that its source has so far.
  [[nodiscard]] bool is_settled() const;
  /// When an awaited record was last finished, or had one of its outputs delivered.
  [[nodiscard]] Instant last_progress() const;
  /// Adds each instance's `BufferPeak` to the history. Call it once, at the end of the run.
  void report_buffer_peaks() { gauge_.report_peaks(*history_); }

 private:
  /// The route that a delivered record belongs to, and the source record that it came from.
  struct Origin {
    RouteProgress* progress = nullptr;         ///< Null if no route writes to the topic.
    std::optional<SourcePosition> position{};  ///< Empty if the record is not one from the route's source.
    std::optional<props::RecordId> id{};       ///< The one that is written in the record.
  };

  /// Whether the batch's topic was deleted before its transaction ended, so that nobody can read it.
  [[nodiscard]] bool is_of_deleted_topic(const Append& append) const;
  /// One for each id in the record, or one with no id.
  std::vector<Origin> origins_of(const ClientInfo& client, std::string_view topic, const Record& record);
  /// Records a cancel or a replacement that no workload will report.
  void end_schedule(std::optional<props::RecordId> id);
  void on_instance_append(const ClientInfo& client, const Append& append, const Record& record);
  void on_operator_append(const ClientInfo& client, const Append& append, const Record& record);
  void on_commit_in_other_group(const ClientInfo& client, std::string_view group, std::string_view topic);
  void on_workload_append(const Append& append, const Record& record);
  void on_store_append(RouteProgress& progress, const Append& append, bool visible);
  void add_delivery(const Origin& origin, const Record& record, props::Delivered event,
                    std::string_view topic);
  /// The first route that has this value in a field, such as `&Route::group`. Null if there is none.
  RouteProgress* find_route(std::string Route::* field, std::string_view value);

  const Scenario* scenario_;
  props::History* history_;
  BufferGauge gauge_;
  std::vector<RouteProgress> routes_;  ///< Never resized after construction: `sources_` points into it.
  SourceRecords sources_;
  DropDetector drops_;
  AddedSchedules added_schedules_;
  OrderedAppends ordered_appends_;
  StrayActivity stray_;
  TopicDumps dumps_;
  std::optional<Duration> session_timeout_;
  /// The topic, partition and offset of each store batch that was applied while it was still withheld from
  /// readers.
  std::set<std::tuple<std::string, std::int32_t, std::int64_t>> withheld_store_batches_;
  /// The route's name and the group of each `CommittedInOtherGroup` so far.
  std::set<std::pair<std::string, std::string>> other_groups_;
  std::map<std::string, Instant, std::less<>> last_deleted_at_;  ///< By topic.
};

}  // namespace tarry::sim
