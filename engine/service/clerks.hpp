#pragma once

#include "engine/core/schedule/scheduler.hpp"
#include "engine/kafka/schedule/loader.hpp"
#include "engine/kafka/schedule/lookout.hpp"
#include "engine/kafka/schedule/restorer.hpp"
#include "engine/kafka/schedule/sounder.hpp"

namespace tarry::service {

/// Runs a Scheduler's errands, each kind on a thread of its own.
class Clerks {
 public:
  /// The scheduler must outlive it.
  Clerks(core::Scheduler& scheduler, const kafka::Brief& brief, const core::Dialect& dialect,
         const Doorbell& doorbell)
      : scheduler_{&scheduler},
        restorer_{kafka::Restorer{brief, dialect}, doorbell},
        loader_{kafka::Loader{brief}, doorbell},
        sounder_{kafka::Sounder{brief}, doorbell},
        lookout_{kafka::Lookout{brief, dialect}, doorbell} {}
  Clerks(const Clerks&) = delete;
  Clerks& operator=(const Clerks&) = delete;
  ~Clerks() {
    restorer_.close();
    loader_.close();
    sounder_.close();
    lookout_.close();
  }

  void run(core::Restore restore) { restorer_.ask(std::move(restore)); }
  void run(core::Load load) { loader_.ask(std::move(load)); }
  void run(core::Sound sound) { sounder_.ask(std::move(sound)); }
  void run(core::Look look) { lookout_.ask(std::move(look)); }

  /// Gives the scheduler the answers that have come. Throws what made a clerk give up.
  void report(core::Now now) {
    for (core::Restored& restored : restorer_.collect()) scheduler_->restored(std::move(restored), now);
    for (core::Loaded& loaded : loader_.collect()) scheduler_->loaded(std::move(loaded));
    for (const core::Sounding& sounding : sounder_.collect()) scheduler_->sounded(sounding, now);
    for (const core::Sighted& sighted : lookout_.collect()) scheduler_->sighted(sighted);
  }

 private:
  core::Scheduler* scheduler_;
  os::Worker<kafka::Restorer> restorer_;
  os::Worker<kafka::Loader> loader_;
  os::Worker<kafka::Sounder> sounder_;
  os::Worker<kafka::Lookout> lookout_;
};

}  // namespace tarry::service
