#pragma once

#include <map>
#include <memory>

#include "engine/core/schedule/errands.hpp"
#include "engine/kafka/schedule/reader.hpp"
#include "engine/os/worker.hpp"

namespace tarry::kafka {

/// Fetches single records from the store. It sweeps each partition forwards, as a lift does, and jumps the
/// long gaps. See os::Worker.
class Loader {
 public:
  using Request = core::Load;
  using Answer = core::Loaded;

  explicit Loader(Brief brief) : brief_{std::move(brief)} {}

  /// Throws std::runtime_error for a record that it cannot read.
  Duration step(os::Desk<Request, Answer>& desk);

 private:
  struct Sweep {
    std::map<core::Offset, core::Loaded> wanted;
    core::Offset next;  ///< No record has been passed unseen from where it began or jumped to here.
  };

  void take(const core::Load& load, Doorbell& bell);
  void advance(const Reader::Step& step, os::Desk<Request, Answer>& desk);
  void fill(core::Loaded& loaded, const rd_kafka_message_t& message) const;

  Brief brief_;
  std::map<std::int32_t, Sweep> sweeps_;
  std::unique_ptr<Reader> reader_;
  core::SteadyTime busy_at_{};
};

}  // namespace tarry::kafka
