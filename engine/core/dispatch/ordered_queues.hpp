#pragma once

#include <absl/container/flat_hash_map.h>

#include <boost/intrusive/list.hpp>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "engine/base/partition_map.hpp"
#include "engine/base/slot_pool.hpp"
#include "engine/core/dispatch/dispatcher.hpp"

// How the Dispatcher keeps its records. Each record has one pooled slot, and the lists are linked through the
// slots. So a record needs no allocation, and nothing is looked up after it has been enqueued. Only the
// Dispatcher's own source files include this header.
namespace tarry::core {

template <typename Tag>
using ListHook = boost::intrusive::list_base_hook<boost::intrusive::tag<Tag>,
                                                  boost::intrusive::link_mode<boost::intrusive::normal_link>>;
using InQueue = ListHook<struct InQueueTag>;
using InFlight = ListHook<struct InFlightTag>;

/// A record's slot.
struct Dispatcher::Entry : InQueue, InFlight {
  Entry(SlotId own_id, RecordPtr own_record, WallTime due_time, OrderedQueue& own_queue)
      : record{std::move(own_record)},
        offset{record->offset()},
        due{due_time},
        queue{&own_queue},
        id{own_id} {}

  RecordPtr record;
  Offset offset;
  WallTime due;
  OrderedQueue* queue;
  std::unique_ptr<const std::string> dead_letter_reason;
  std::uint64_t stall_id = 0;  ///< Its sends are also isolated while this equals `stall_id_`.
  /// Set under key order, which holds across topics, if the record names its target topic.
  std::uint64_t topic_hash = 0;
  SlotId id;
  bool is_in_flight = false;
  bool isolated = false;             ///< The record is suspect, so all its further sends are isolated.
  bool holds_isolated_slot = false;  ///< Its send in flight counts in `isolated_sends_in_flight_`.
  std::optional<GiveUp> skip;        ///< An operator has said how to give up on it.
};

struct Dispatcher::OrderedQueue {
  using Entries = boost::intrusive::list<Entry, boost::intrusive::base_hook<InQueue>,
                                         boost::intrusive::constant_time_size<false>>;

  OrderedQueue(SlotId own_slot, OrderedQueueId own_id, PartitionQueues& own_partition)
      : partition{&own_partition}, id{own_id}, slot{own_slot} {}

  [[nodiscard]] QueueRef ref() const { return {slot, ref_version}; }

  Entries entries;
  Entries::iterator next_to_send = entries.end();
  PartitionQueues* partition;
  OrderedQueueId id;
  SlotId slot;
  std::uint32_t in_flight = 0;
  std::uint64_t ordering_resets = 0;  ///< The value of `ordering_resets_` at the queue's last send.
  std::uint64_t topic_hash = 0;       ///< That of the queue's last send.
  std::uint64_t ref_version = 0;      ///< Of the one QueueRef that is not stale, or zero if there is none.
  /// The queue sends nothing more until all its results are in. It then starts again from its first record.
  bool awaits_results = false;
  bool has_stalled = false;  ///< One of the results that are already in was `SendOutcome::stalled`.
  std::optional<SteadyTime> retry_at;
  std::int64_t uncounted_failures = 0;  ///< Since it last finished a record. They lengthen its backoff.
  std::optional<std::uint64_t> accepted_at_last_failure;  ///< The value of `accepted_` then.
};

/// One assignment of a partition.
struct Dispatcher::PartitionQueues {
  enum class State : std::uint8_t { sending, stopped, removed };

  struct Skip {
    Timestamp timestamp;
    GiveUp how;
  };

  [[nodiscard]] SendId send_id(const Entry& entry) const {
    return {key.first, key.second, entry.offset, entry.id};
  }

  AssignmentKey key;
  State state = State::sending;
  bool awaits_earlier_assignment = false;  ///< That one still has sends in flight.
  /// The order of its elements differs between processes, so no decision may depend on it.
  absl::flat_hash_map<OrderedQueueId, OrderedQueue*> queues{};
  boost::intrusive::list<Entry, boost::intrusive::base_hook<InFlight>> in_flight{};
  std::size_t calls = 0;
  std::map<Offset, QueueRef> gated{};  ///< Refused by the gate, and waiting for `recheck`.
  std::map<Offset, Failures> failing{};
  std::set<Offset> blocked{};
  std::map<Offset, Skip> skips{};
};

struct Dispatcher::Storage {
  SlotPool<Entry> entries;
  SlotPool<OrderedQueue> queues;
  /// Each partition's assignments, oldest first. All but the last have been removed.
  PartitionMap<std::list<PartitionQueues>> assignments;
};

}  // namespace tarry::core
