#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "sim/base/record.hpp"
#include "sim/cluster/obstacle_observer.hpp"
#include "sim/runtime/process.hpp"

namespace tarry::sim {

/// The client that made a request.
struct ClientInfo {
  const Process* process = nullptr;
  std::string client_id{};
  int broker = 0;  ///< The one that it sent the request to.

  /// Zero if the client is not part of an instance, as with a workload's producer.
  [[nodiscard]] int instance() const { return process->host->instance; }
};

/// A batch that a producer has sent to the leader of a partition.
struct ProducedBatch {
  std::string topic{};
  std::int32_t partition = 0;
  std::vector<Record> records{};
  std::size_t bytes = 0;          ///< On the wire.
  std::int64_t producer_id = -1;  ///< Negative if the batch has no sequence numbers.
  int producer_epoch = 0;
  std::int32_t first_sequence = -1;
};

struct RefusedBatch : ProducedBatch {
  Instant time{};  ///< Of its latest refusal.
};

/// A batch that is in the log. Its records have their offsets.
struct Append : ProducedBatch {
  std::int32_t partition_count = 0;  ///< The number of partitions that the topic had at `time`.
  Instant time{};                    ///< When the batch was written. A transactional batch is reported later.
};

struct CommittedOffset {
  std::string_view topic;
  std::int32_t partition;
  std::int64_t offset;
  std::string_view metadata;
};

/// The offsets [begin, end) of a partition have left the log.
struct Deletion {
  enum class Cause : std::uint8_t { retention, compaction, request };

  std::string_view topic;
  std::int32_t partition;
  std::int64_t begin;
  std::int64_t end;
  Cause cause;
};

/// Callbacks for what the simulated brokers see: appends, fetches, commits and changes of group membership.
/// The recorder builds a run's history from them, without relying on what the subject says about itself.
///
/// Each callback runs at the moment of the event, and must not block. Its arguments are valid only during the
/// call.
class BrokerObserver {
 public:
  /// A batch has become visible to `read_committed` consumers. For a transactional batch, that is once its
  /// commit marker is written and all earlier transactions in the partition have ended. Aborted batches are
  /// never reported.
  virtual void appended(const ClientInfo& /*client*/, const Append& /*append*/) {}
  /// The coordinator has decided to commit a batch's transaction. `appended` follows.
  virtual void withheld(const ClientInfo& /*client*/, const Append& /*append*/) {}
  /// A batch was refused for good, because it is larger than `max_bytes`, or has no key for a compacted
  /// topic.
  virtual void rejected(const ClientInfo& /*client*/, const ProducedBatch& /*batch*/,
                        std::size_t /*max_bytes*/) {}
  /// A partition that did not know a producer has accepted a batch that was behind this refused one.
  virtual void overtaken(const ClientInfo& /*client*/, const RefusedBatch& /*batch*/) {}
  virtual void deleted(const Deletion& /*deletion*/) {}
  virtual void topic_deleted(std::string_view /*topic*/) {}
  /// The client was sent the partition's records from offset `begin` up to, but not including, `end`.
  virtual void fetched(const ClientInfo& /*client*/, std::string_view /*topic*/, std::int32_t /*partition*/,
                       std::int64_t /*begin*/, std::int64_t /*end*/) {}
  /// The group's offset was stored by an OffsetCommit, or is in a transaction whose commit has been decided.
  virtual void committed(const ClientInfo& /*client*/, std::string_view /*group*/,
                         const CommittedOffset& /*offset*/) {}
  /// The client asked for the metadata of a topic that does not exist.
  virtual void asked_for_missing_topic(const ClientInfo& /*client*/, std::string_view /*topic*/) {}
  /// The client asked to join a classic group, with this `session.timeout.ms`.
  virtual void asked_for_session(const ClientInfo& /*client*/, Duration /*timeout*/) {}
  /// The client was given these partitions. They are its whole assignment.
  virtual void assigned(const ClientInfo& /*client*/, std::string_view /*group*/,
                        const PartitionsByTopic& /*partitions*/) {}
  /// The group has dropped this member. It is reported when the client's next request shows that, and not at
  /// the moment when the session expires.
  virtual void expelled(const ClientInfo& /*client*/, std::string_view /*group*/) {}

 protected:
  ~BrokerObserver() = default;
};

}  // namespace tarry::sim
