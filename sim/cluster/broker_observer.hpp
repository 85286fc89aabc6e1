#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "sim/base/time.hpp"
#include "sim/protocol/group.hpp"
#include "sim/protocol/produce.hpp"
#include "sim/runtime/process.hpp"

namespace tarry::sim {

/// The client that made a request.
struct ClientInfo {
  const Process& process;
  std::string_view client_id;
};

/// A batch that a broker has written to a partition.
struct Append {
  const protocol::Produce& produce;
  std::int64_t offset;           ///< The offset of the batch's first record.
  std::int32_t partition_count;  ///< The number of partitions that the topic had at `time`.
  Instant time;  ///< When the batch was written. A transactional batch is reported later than this.
};

/// Callbacks for what the simulated brokers see: appends, fetches, commits and changes of group membership.
/// The recorder builds a run's history from them, without relying on what the subject says about itself.
///
/// Each callback runs on a broker's fiber at the moment of the event, and must not block. Its arguments are
/// valid only during the call.
class BrokerObserver {
 public:
  /// A batch has become visible to `read_committed` consumers. For a transactional batch, that is once its
  /// transaction has committed and all earlier ones in the partition have ended. Aborted batches are never
  /// reported.
  virtual void appended(const ClientInfo& /*client*/, const Append& /*append*/) {}
  /// A batch's transaction has committed, but an earlier transaction is still open and hides the batch from
  /// `read_committed` consumers. `appended` follows when the batch becomes visible.
  virtual void withheld(const ClientInfo& /*client*/, const Append& /*append*/) {}
  /// The client was sent the partition's records from offset `begin` up to, but not including, `end`.
  virtual void fetched(const ClientInfo& /*client*/, std::string_view /*topic*/, std::int32_t /*partition*/,
                       std::int64_t /*begin*/, std::int64_t /*end*/) {}
  /// The group's offset was stored, by an OffsetCommit or by a transaction that committed.
  virtual void committed(const ClientInfo& /*client*/, std::string_view /*group*/,
                         const protocol::CommittedOffset& /*offset*/) {}
  /// A SyncGroup gave the client these partitions. They are its whole assignment.
  virtual void assigned(const ClientInfo& /*client*/, std::string_view /*group*/,
                        const std::vector<std::int32_t>& /*partitions*/) {}
  /// The group has dropped this member. It is reported when the client's next request shows that, and not at
  /// the moment when the session expires.
  virtual void expelled(const ClientInfo& /*client*/, std::string_view /*group*/) {}

 protected:
  ~BrokerObserver() = default;
};

}  // namespace tarry::sim
