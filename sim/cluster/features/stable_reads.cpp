// The mock shows a reader every record and offset at once. For one that asks, Kafka stops before the first
// open transaction, names the aborted ones, and withholds an offset that a transaction is about to change.

#include <algorithm>

#include "sim/cluster/features/features.hpp"
#include "sim/protocol/batch.hpp"
#include "sim/protocol/fetch.hpp"
#include "sim/protocol/transaction.hpp"

namespace tarry::sim {
namespace {

using protocol::Api;
using protocol::Error;

void hide_unstable(protocol::FetchReply::Partition& given, std::int64_t from,
                   const ClusterState::Partition& partition) {
  const std::int64_t stable = std::min(partition.stable_offset(), given.end_offset);
  given.stable_offset = stable;
  std::string_view rest = given.batches;
  std::int64_t end = from;
  while (!rest.empty() && protocol::Batch::decode(rest).base_offset < stable) {
    end = protocol::Batch::decode(rest).end_offset();
    rest.remove_prefix(protocol::Batch::decode(rest).bytes.size());
  }
  given.batches.resize(given.batches.size() - rest.size());
  for (const auto& [producer, first, marker] : partition.aborted) {
    if (marker >= from && first < end) given.aborted.emplace_back(producer, first);
  }
}

class StableReads final : public Interceptor {
 public:
  explicit StableReads(ClusterState& state) : state_{&state} {}

  protocol::Reply handle(Connection& connection, const protocol::Request& request) override {
    if (request.api == Api::offset_fetch && request.version == protocol::StableOffsetFetch::version) {
      return fetch_offsets(connection, request);
    }
    protocol::Reply reply = pass(connection, request);
    if (request.api == Api::api_versions) return protocol::advertise_transactions(request, std::move(reply));
    if (request.api == Api::fetch) return amend_fetch(protocol::Fetch::decode(request), std::move(reply));
    if (request.api == Api::offset_commit && protocol::group_error(request.api, reply) == Error::none) {
      const auto commit = protocol::GroupRequest::decode(request);
      for (const protocol::CommittedOffset& each : protocol::committed_offsets(commit)) {
        state_->offsets[ClusterState::GroupPartition{commit.group, each.topic, each.partition}]
            .by_transaction.reset();
      }
    }
    return reply;
  }

 private:
  protocol::Reply amend_fetch(const protocol::Fetch& fetch, protocol::Reply reply) {
    const auto is_affected = [&](const protocol::Fetch::Partition& asked) {
      const ClusterState::Partition* partition = state_->find(asked.topic, asked.index);
      return partition != nullptr && (!partition->open.empty() || !partition->aborted.empty());
    };
    if (!fetch.read_committed || std::ranges::none_of(fetch.partitions, is_affected)) return reply;
    auto amended = protocol::FetchReply::decode(reply);
    for (std::size_t i = 0; i < amended.partitions.size(); ++i) {
      const protocol::Fetch::Partition& asked = fetch.partitions.at(i);
      if (is_affected(asked))
        hide_unstable(amended.partitions[i], asked.offset, *state_->find(asked.topic, asked.index));
    }
    return amended.encode();
  }

  protocol::Reply fetch_offsets(Connection& connection, const protocol::Request& request) {
    const auto fetch = protocol::StableOffsetFetch::decode(request);
    return protocol::StableOffsetFetch::reply(
        pass(connection, fetch.for_mock), [&](protocol::FetchedOffset& given) {
          const ClusterState::Offsets& offsets =
              state_->offsets[ClusterState::GroupPartition{fetch.group, given.topic, given.partition}];
          if (fetch.require_stable && offsets.pending > 0) {
            given = {given.topic, given.partition, -1, "", Error::unstable_offset_commit};
          } else if (offsets.by_transaction) {
            given.offset = offsets.by_transaction->offset;
            given.metadata = offsets.by_transaction->metadata;
          }
        });
  }

  ClusterState* state_;
};

}  // namespace

std::unique_ptr<Interceptor> serve_stable_reads(ClusterState& state) {
  return std::make_unique<StableReads>(state);
}

}  // namespace tarry::sim
