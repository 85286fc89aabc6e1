#pragma once

#include "engine/core/schedule/schedule_policy.hpp"
#include "engine/kafka/store/cancel_scanner.hpp"
#include "engine/kafka/store/end_offset_fetcher.hpp"
#include "engine/kafka/store/loader.hpp"
#include "engine/kafka/store/restorer.hpp"

namespace tarry::service {

/// Runs a SchedulePolicy's errands, each kind on a thread of its own.
class ScheduleWorkers {
 public:
  /// The scheduler must outlive it.
  ScheduleWorkers(core::SchedulePolicy& scheduler, const kafka::WorkerSettings& settings,
                  const formats::HeaderFormat& header_format, const WakeFn& wake)
      : scheduler_{&scheduler},
        restorer_{kafka::Restorer{settings, header_format}, wake},
        loader_{kafka::Loader{settings}, wake},
        sounder_{kafka::EndOffsetFetcher{settings}, wake},
        lookout_{kafka::CancelScanner{settings, header_format}, wake} {}
  ScheduleWorkers(const ScheduleWorkers&) = delete;
  ScheduleWorkers& operator=(const ScheduleWorkers&) = delete;
  ~ScheduleWorkers() {
    restorer_.close();
    loader_.close();
    sounder_.close();
    lookout_.close();
  }

  void run(core::Restore restore) { restorer_.ask(std::move(restore)); }
  void run(core::Load load) { loader_.ask(std::move(load)); }
  void run(core::ListEndOffsets sound) { sounder_.ask(std::move(sound)); }
  void run(core::StartScan look) { lookout_.ask(std::move(look)); }

  /// Gives the scheduler the answers that have come. Throws what made a clerk give up.
  void report(Now now) {
    for (core::Restored& restored : restorer_.collect()) scheduler_->restored(std::move(restored), now);
    for (core::Loaded& loaded : loader_.collect()) scheduler_->loaded(std::move(loaded));
    for (const core::EndOffsetsResult& sounding : sounder_.collect()) scheduler_->sounded(sounding, now);
    for (const core::ScanResult& scan_result : lookout_.collect()) scheduler_->scan_result(scan_result);
  }

 private:
  core::SchedulePolicy* scheduler_;
  os::Worker<kafka::Restorer> restorer_;
  os::Worker<kafka::Loader> loader_;
  os::Worker<kafka::EndOffsetFetcher> sounder_;
  os::Worker<kafka::CancelScanner> lookout_;
};

}  // namespace tarry::service
