#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "props/history/history.hpp"
#include "sim/base/random.hpp"
#include "sim/base/record.hpp"
#include "sim/scenario/scenario.hpp"
#include "sim/scenario/traffic_capture.hpp"
#include "sim/workload/schedule_headers.hpp"

namespace tarry::sim {

/// All that a workload needs from the run that it is part of. The functions hide whether the run is simulated
/// or live.
struct WorkloadContext {
  const Scenario* scenario;
  const Workload* workload;
  Properties properties;     ///< For the workload's producer.
  props::RecordId first_id;  ///< The workload's records get consecutive ids, starting with this one.
  Random random;
  Duration wall_at_start;  ///< The wall clock when the run began, since the Unix epoch.
  std::function<Instant()> now;
  std::function<void(Instant)> sleep_until;
  std::function<void(props::Event)> write;  ///< Adds an event to the history.
  /// Blocks until this `recreate` fault has made the workload's topic again. Only a simulated run has it.
  std::function<void(const Fault&)> pause_for{};
};

/// One record for a workload's producer to send: an ordinary record, a schedule, a replacement or a cancel.
struct Operation {
  Record record;
  /// The record's event for the history. The producer fills in the partition, the partition count and the
  /// offset.
  props::Produced event;
  bool is_cancel = false;
  std::optional<props::RecordId> cancel_target{};  ///< The schedule that this one cancels or replaces.
  std::string schedule_id{};                       ///< Empty if it has none.
  std::optional<Instant> cancel_at{};              ///< When the workload will cancel this schedule.
};

/// Decides which records a workload sends, and when. A producer does the sending: it waits until `next_time`,
/// sends `next()`, and passes the operation to `acknowledged` when the brokers have the record.
///
/// A generated schedule is cancelled or replaced only after it has been acknowledged. Not thread-safe.
class Generator {
 public:
  /// The context must outlive the generator.
  explicit Generator(WorkloadContext& context);

  /// Calls `run_producer` once for each incarnation of the topic that gets records, and pauses in between.
  /// Each call must send records with a new producer until `is_done`.
  void run(const std::function<void()>& run_producer);

  /// When the next record is to be sent. `never` if none is left, though an acknowledgement may still add a
  /// cancel.
  [[nodiscard]] Instant next_time() const;
  /// The next record, which the caller must send now.
  Operation next();
  /// Adds the operation's `Cancelled` and `Produced` events to the history.
  void acknowledged(Operation operation);
  /// Whether every record for this incarnation of the topic has been sent and acknowledged.
  [[nodiscard]] bool is_done() const { return unacknowledged_ == 0 && next_time() == never; }

 private:
  /// An acknowledged schedule that a later record may cancel or replace.
  struct PendingSchedule {
    props::RecordId id;
    Bytes key;
    std::string schedule_id;
    Instant due;
  };

  using ScheduleName = std::pair<Bytes, std::string>;  ///< The key and the id that a cancel must have.

  void make_schedule(Operation& operation);
  ScheduleSpec set_due_time(props::Produced& event, Duration delay) const;
  /// The next entry of the workload's capture, or null if it has no capture.
  [[nodiscard]] const TrafficCapture::Entry* captured_entry() const;
  [[nodiscard]] ScheduleName name_of(const TrafficCapture::Entry& entry) const;
  /// The earlier schedule that the entry cancels or replaces, if the capture has one.
  std::optional<props::RecordId> end_captured_schedule(const TrafficCapture::Entry& entry);
  void replay_schedule(Operation& operation, const TrafficCapture::Entry& entry);
  /// The target topic that a schedule with this key names. Empty if it names none.
  [[nodiscard]] std::string target_topic_for(const Bytes& key) const;

  WorkloadContext* context_;
  Schedule header_format_;
  std::int64_t index_ = 0;  ///< The next record's number within the workload. Cancels are not counted.
  std::size_t unacknowledged_ = 0;
  Instant pause_at_ = never;
  std::multimap<Instant, PendingSchedule> cancels_;  ///< By the time at which the cancel is to be sent.
  std::map<Bytes, PendingSchedule> replaceable_;     ///< Each key's latest schedule.
  std::map<ScheduleName, props::RecordId> captured_schedules_;
};

}  // namespace tarry::sim
