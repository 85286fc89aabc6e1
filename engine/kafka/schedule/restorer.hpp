#pragma once

#include <map>
#include <memory>

#include "engine/core/schedule/errands.hpp"
#include "engine/kafka/schedule/reader.hpp"
#include "engine/os/worker.hpp"

namespace tarry::kafka {

/// Builds the index of newly assigned partitions from the store. See os::Worker.
class Restorer {
 public:
  using Request = core::Restore;
  using Answer = core::Restored;

  Restorer(Brief brief, core::Dialect dialect) : brief_{std::move(brief)}, dialect_{std::move(dialect)} {}

  /// Throws std::runtime_error for a record that it cannot read.
  Duration step(os::Desk<Request, Answer>& desk);

 private:
  struct Shelf {
    std::map<core::PartitionId, core::Restored> holders;
    std::optional<core::Offset> end;  ///< It is read once this is known.
  };

  void begin_reading(Doorbell& bell);
  void take_in(Shelf& shelf, const rd_kafka_message_t& message);

  Brief brief_;
  core::Dialect dialect_;
  std::map<std::int32_t, Shelf> shelves_;
  Client observer_;
  std::unique_ptr<Reader> reader_;
  bool met_stranger_ = false;
};

/// For a core::StoreError about this record of the store.
[[noreturn]] void throw_unreadable(const Route& route, const rd_kafka_message_t& message,
                                   const std::exception& cause);

}  // namespace tarry::kafka
