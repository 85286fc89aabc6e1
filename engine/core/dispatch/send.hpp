#pragma once

#include <memory>
#include <optional>
#include <string>

#include "engine/base/record.hpp"

namespace tarry::core {

/// Give the record to a sink, and report exactly one Result for the ticket. A sink that takes several of one
/// key at once must keep their order, and must not let a record overtake one that fails.
struct Send {
  SendId id;
  std::shared_ptr<const Record> record;
  std::optional<std::int32_t> partitions{};  ///< Place it as if the target had only this many.
  bool isolated = false;                     ///< Try it once, sharing its fate with no other record.
  std::optional<std::string> given_up{};     ///< Why. It then goes to the dead-letter topic.
  std::string topic{};                       ///< If not the route's usual one.
};

enum class Outcome : std::uint8_t {
  accepted,
  requeued,      ///< Through no fault of its own.
  stalled,       ///< It was taken back from a queue that had stopped moving.
  batch_failed,  ///< It failed together with others, and any of them may be the cause.
  failed,        ///< Worth another try.
  refused,       ///< For good.
};

/// Where Kafka wrote a record.
struct RecordMetadata {
  std::int32_t partition = 0;
  Offset offset{};
  WallTime timestamp{};
};

struct Result {
  SendId send_id;
  Outcome outcome;
  std::string reason{};
  RecordMetadata metadata{};
  Duration retry_after{};  ///< The least wait that the target asked for.
};

/// What a Result meant for its record.
enum class Disposition : std::uint8_t {
  delivered,
  dead_lettered,
  dropped,
  resent,     ///< It goes again, and that attempt does not count.
  retried,    ///< It goes again after a backoff.
  given_up,   ///< From now on it is blocked, or on its way to the dead-letter topic.
  forgotten,  ///< Its partition has gone.
};

inline bool is_final(Disposition disposition) { return disposition <= Disposition::dropped; }

}  // namespace tarry::core
