#pragma once

#include <memory>
#include <string_view>

#include "sim/cluster/layer.hpp"
#include "sim/cluster/wire/group.hpp"
#include "sim/cluster/wire/produce.hpp"

namespace tarry::sim {

struct Caller {
  const Process& process;
  std::string_view client_id;
};

struct Append {
  const wire::Produce& produce;
  std::int64_t offset;
  std::int32_t partitions;  ///< How many its topic has.
  Instant time;
};

/// Is told what the brokers saw, at the moment they saw it. It must not block.
class Witness {
 public:
  /// For a transaction's batch, only once a `read_committed` reader can see it.
  virtual void appended(const Caller& /*caller*/, const Append& /*append*/) {}
  /// Its transaction has committed, but readers must still wait for an earlier one.
  virtual void withheld(const Caller& /*caller*/, const Append& /*append*/) {}
  /// The caller was sent the partition's records from `begin` up to, but without, `end`.
  virtual void fetched(const Caller& /*caller*/, std::string_view /*topic*/, std::int32_t /*partition*/,
                       std::int64_t /*begin*/, std::int64_t /*end*/) {}
  virtual void committed(const Caller& /*caller*/, std::string_view /*group*/,
                         const wire::CommittedOffset& /*offset*/) {}
  virtual void assigned(const Caller& /*caller*/, std::string_view /*group*/,
                        const std::vector<std::int32_t>& /*partitions*/) {}
  /// The caller had been a member of the group, and turns out to be one no longer.
  virtual void expelled(const Caller& /*caller*/, std::string_view /*group*/) {}

 protected:
  ~Witness() = default;
};

/// Goes next to the mock, where only real appends pass. It also keeps the topology's end offsets and, if
/// something will end them, its open transactions.
std::unique_ptr<Layer> watch_appends(Topology& topology, Witness& witness, bool transactions);
/// Goes outside the corrections, to see what consumers are really told.
std::unique_ptr<Layer> watch_consumers(Witness& witness);

}  // namespace tarry::sim
