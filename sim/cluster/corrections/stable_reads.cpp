// The mock shows a reader every record and offset at once. For one that asks, Kafka stops before the first
// open transaction, names the aborted ones, and withholds an offset that a transaction is about to change.

#include <algorithm>

#include "sim/cluster/corrections/corrections.hpp"
#include "sim/cluster/wire/batch.hpp"
#include "sim/cluster/wire/fetch.hpp"
#include "sim/cluster/wire/transaction.hpp"

namespace tarry::sim {
namespace {

using wire::Api;
using wire::Error;

void hide_unstable(wire::FetchReply::Partition& given, std::int64_t from,
                   const Topology::Partition& partition) {
  const std::int64_t stable = std::min(partition.stable_offset(), given.end_offset);
  given.stable_offset = stable;
  std::string_view rest = given.batches;
  std::int64_t end = from;
  while (!rest.empty() && wire::Batch::decode(rest).base_offset < stable) {
    end = wire::Batch::decode(rest).end_offset();
    rest.remove_prefix(wire::Batch::decode(rest).bytes.size());
  }
  given.batches.resize(given.batches.size() - rest.size());
  for (const auto& [producer, first, marker] : partition.aborted) {
    if (marker >= from && first < end) given.aborted.emplace_back(producer, first);
  }
}

class StableReads final : public Layer {
 public:
  explicit StableReads(Topology& topology) : topology_{&topology} {}

  wire::Reply handle(Connection& connection, const wire::Request& request) override {
    if (request.api == Api::offset_fetch && request.version == wire::StableOffsetFetch::version) {
      return fetch_offsets(connection, request);
    }
    wire::Reply reply = pass(connection, request);
    if (request.api == Api::api_versions) return wire::advertise_transactions(request, std::move(reply));
    if (request.api == Api::fetch) return amend_fetch(wire::Fetch::decode(request), std::move(reply));
    if (request.api == Api::offset_commit && wire::group_error(request.api, reply) == Error::none) {
      const auto commit = wire::GroupRequest::decode(request);
      for (const wire::CommittedOffset& each : wire::committed_offsets(commit)) {
        topology_->offsets[Topology::GroupPartition{commit.group, each.topic, each.partition}]
            .by_transaction.reset();
      }
    }
    return reply;
  }

 private:
  wire::Reply amend_fetch(const wire::Fetch& fetch, wire::Reply reply) {
    const auto is_affected = [&](const wire::Fetch::Partition& asked) {
      const Topology::Partition* partition = topology_->find(asked.topic, asked.index);
      return partition != nullptr && (!partition->open.empty() || !partition->aborted.empty());
    };
    if (!fetch.read_committed || std::ranges::none_of(fetch.partitions, is_affected)) return reply;
    auto amended = wire::FetchReply::decode(reply);
    for (std::size_t i = 0; i < amended.partitions.size(); ++i) {
      const wire::Fetch::Partition& asked = fetch.partitions.at(i);
      if (is_affected(asked))
        hide_unstable(amended.partitions[i], asked.offset, *topology_->find(asked.topic, asked.index));
    }
    return amended.encode();
  }

  wire::Reply fetch_offsets(Connection& connection, const wire::Request& request) {
    const auto fetch = wire::StableOffsetFetch::decode(request);
    return wire::StableOffsetFetch::reply(pass(connection, fetch.for_mock), [&](wire::FetchedOffset& given) {
      const Topology::Offsets& offsets =
          topology_->offsets[Topology::GroupPartition{fetch.group, given.topic, given.partition}];
      if (fetch.require_stable && offsets.pending > 0) {
        given = {given.topic, given.partition, -1, "", Error::unstable_offset_commit};
      } else if (offsets.by_transaction) {
        given.offset = offsets.by_transaction->offset;
        given.metadata = offsets.by_transaction->metadata;
      }
    });
  }

  Topology* topology_;
};

}  // namespace

std::unique_ptr<Layer> serve_stable_reads(Topology& topology) {
  return std::make_unique<StableReads>(topology);
}

}  // namespace tarry::sim
