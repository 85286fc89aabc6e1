#pragma once

#include <memory>
#include <string_view>

#include "sim/cluster/interceptor.hpp"
#include "sim/protocol/group.hpp"
#include "sim/protocol/produce.hpp"

namespace tarry::sim {

struct ClientInfo {
  const Process& process;
  std::string_view client_id;
};

struct Append {
  const protocol::Produce& produce;
  std::int64_t offset;
  std::int32_t partition_count;  ///< How many its topic has.
  Instant time;
};

/// Is told what the brokers saw, at the moment they saw it. It must not block.
class BrokerObserver {
 public:
  /// For a transaction's batch, only once a `read_committed` reader can see it.
  virtual void appended(const ClientInfo& /*client_info*/, const Append& /*append*/) {}
  /// Its transaction has committed, but readers must still wait for an earlier one.
  virtual void withheld(const ClientInfo& /*client_info*/, const Append& /*append*/) {}
  /// The caller was sent the partition's records from `begin` up to, but without, `end`.
  virtual void fetched(const ClientInfo& /*client_info*/, std::string_view /*topic*/,
                       std::int32_t /*partition*/, std::int64_t /*begin*/, std::int64_t /*end*/) {}
  virtual void committed(const ClientInfo& /*client_info*/, std::string_view /*group*/,
                         const protocol::CommittedOffset& /*offset*/) {}
  virtual void assigned(const ClientInfo& /*client_info*/, std::string_view /*group*/,
                        const std::vector<std::int32_t>& /*partitions*/) {}
  /// The caller had been a member of the group, and turns out to be one no longer.
  virtual void expelled(const ClientInfo& /*client_info*/, std::string_view /*group*/) {}

 protected:
  ~BrokerObserver() = default;
};

/// Goes next to the mock, where only real appends pass. It also keeps the topology's end offsets and, if
/// something will end them, its open transactions.
std::unique_ptr<Interceptor> watch_appends(ClusterState& state, BrokerObserver& observer, bool transactions);
/// Goes outside the corrections, to see what consumers are really told.
std::unique_ptr<Interceptor> watch_consumers(BrokerObserver& observer);

}  // namespace tarry::sim
