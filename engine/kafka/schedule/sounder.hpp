#pragma once

#include "engine/core/schedule/errands.hpp"
#include "engine/kafka/schedule/reader.hpp"
#include "engine/os/worker.hpp"

namespace tarry::kafka {

/// Finds where the source's partitions end. See os::Worker.
class Sounder {
 public:
  using Request = core::Sound;
  using Answer = core::Sounding;

  explicit Sounder(Brief brief) : brief_{std::move(brief)} {}

  Duration step(os::Desk<Request, Answer>& desk);

 private:
  core::Sounding carry_out(const core::Sound& sound);

  Brief brief_;
  Client client_;
  bool failing_ = false;
};

}  // namespace tarry::kafka
