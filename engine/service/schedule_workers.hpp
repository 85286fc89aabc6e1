#pragma once

#include "engine/core/route/route_state_machine.hpp"
#include "engine/kafka/store/cancel_scanner.hpp"
#include "engine/kafka/store/end_offset_fetcher.hpp"
#include "engine/kafka/store/loader.hpp"
#include "engine/kafka/store/restorer.hpp"

namespace tarry::service {

/// Runs a schedule route's background requests. Each kind has its own thread, so that a long restore, for
/// example, does not delay the request for end offsets that a due schedule is waiting for.
class ScheduleWorkers {
 public:
  /// `wake` is called, from a worker's thread, when a reply is ready.
  ScheduleWorkers(const kafka::WorkerSettings& settings, const formats::HeaderFormat& header_format,
                  const WakeFn& wake)
      : restorer_{kafka::Restorer{settings, header_format}, wake},
        loader_{kafka::Loader{settings}, wake},
        end_offset_fetcher_{kafka::EndOffsetFetcher{settings}, wake},
        cancel_scanner_{kafka::CancelScanner{settings, header_format}, wake} {}
  ScheduleWorkers(const ScheduleWorkers&) = delete;
  ScheduleWorkers& operator=(const ScheduleWorkers&) = delete;
  /// Tells all the workers to stop before it waits for any of them.
  ~ScheduleWorkers() {
    restorer_.close();
    loader_.close();
    end_offset_fetcher_.close();
    cancel_scanner_.close();
  }

  void start(core::Restore request) { restorer_.submit(std::move(request)); }
  void start(core::Load request) { loader_.submit(std::move(request)); }
  void start(core::ListEndOffsets request) { end_offset_fetcher_.submit(std::move(request)); }
  void start(core::StartScan request) { cancel_scanner_.submit(std::move(request)); }
  void start(core::PauseScan request) { cancel_scanner_.submit(request); }

  /// Gives the state machine the replies that are ready. If a worker has failed, this throws its exception.
  void deliver_replies(core::RouteStateMachine& state_machine, Now now) {
    const auto deliver = [&](auto& worker) {
      for (auto& reply : worker.take_replies()) state_machine.handle(std::move(reply), now);
    };
    deliver(restorer_);
    deliver(loader_);
    deliver(end_offset_fetcher_);
    deliver(cancel_scanner_);
  }

 private:
  os::Worker<kafka::Restorer> restorer_;
  os::Worker<kafka::Loader> loader_;
  os::Worker<kafka::EndOffsetFetcher> end_offset_fetcher_;
  os::Worker<kafka::CancelScanner> cancel_scanner_;
};

}  // namespace tarry::service
