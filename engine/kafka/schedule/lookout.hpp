#pragma once

#include <memory>

#include "engine/core/fence.hpp"
#include "engine/core/schedule/errands.hpp"
#include "engine/kafka/schedule/reader.hpp"
#include "engine/os/worker.hpp"

namespace tarry::kafka {

/// Reads every partition of the source for a core::Watch. See os::Worker.
class Lookout {
 public:
  using Request = core::Look;
  using Answer = core::Sighted;

  Lookout(Brief brief, core::Dialect dialect);

  Duration step(os::Desk<Request, Answer>& desk);

 private:
  void begin(const core::Look& look, Doorbell& bell);
  void note(const Reader::Step& step, core::Sighted& sighted) const;

  Brief brief_;
  core::Dialect dialect_;
  core::HomeOf home_of_;
  std::uint64_t tour_ = 0;
  std::int32_t partitions_ = 0;
  std::unique_ptr<Reader> reader_;
};

}  // namespace tarry::kafka
