// For a `read_committed` consumer, Kafka stops a Fetch at the first open transaction and lists the aborted
// transactions. It also refuses to return a committed offset that an open transaction is about to change, if
// the consumer requires stable offsets.
//
// The bare mock shows every record to every consumer at once, and knows nothing of offsets in transactions.
//
// This file amends the replies to Fetch and OffsetFetch from the state that transactions.cpp keeps. It also
// makes ApiVersions offer the request versions that this needs. The two files form the `transactions`
// feature.

#include <algorithm>

#include "sim/cluster/features/features.hpp"
#include "sim/protocol/batch.hpp"
#include "sim/protocol/fetch.hpp"
#include "sim/protocol/transaction.hpp"

namespace tarry::sim {
namespace {

using protocol::Api;
using protocol::Error;

/// Removes the batches from the last stable offset on, and lists the aborted transactions that overlap the
/// rest. `from` is the offset that the consumer asked for.
void hide_unstable(protocol::FetchReply::Partition& returned, std::int64_t from,
                   const ClusterState::Partition& partition) {
  const std::int64_t stable = std::min(partition.stable_offset(), returned.end_offset);
  returned.stable_offset = stable;
  std::string_view rest = returned.batches;
  std::int64_t end = from;
  while (!rest.empty() && protocol::Batch::decode(rest).base_offset < stable) {
    end = protocol::Batch::decode(rest).end_offset();
    rest.remove_prefix(protocol::Batch::decode(rest).bytes.size());
  }
  returned.batches.resize(returned.batches.size() - rest.size());
  for (const auto& [producer, first_offset, marker_offset] : partition.aborted) {
    if (marker_offset >= from && first_offset < end) returned.aborted.emplace_back(producer, first_offset);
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
    // A plain commit supersedes whatever a transaction committed before it.
    if (request.api == Api::offset_commit && protocol::group_error(request.api, reply) == Error::none) {
      const auto commit = protocol::GroupRequest::decode(request);
      for (const protocol::CommittedOffset& each : protocol::committed_offsets(commit)) {
        state_->transactional_offsets[ClusterState::GroupPartition{commit.group, each.topic, each.partition}]
            .from_transaction.reset();
      }
    }
    return reply;
  }

 private:
  protocol::Reply amend_fetch(const protocol::Fetch& fetch, protocol::Reply reply) {
    const auto is_affected = [&](const protocol::Fetch::Partition& requested) {
      const ClusterState::Partition* partition = state_->find(requested.topic, requested.index);
      return partition != nullptr && (!partition->open_transactions.empty() || !partition->aborted.empty());
    };
    if (!fetch.read_committed || std::ranges::none_of(fetch.partitions, is_affected)) return reply;
    auto amended = protocol::FetchReply::decode(reply);
    for (std::size_t i = 0; i < amended.partitions.size(); ++i) {
      const protocol::Fetch::Partition& requested = fetch.partitions.at(i);
      if (is_affected(requested))
        hide_unstable(amended.partitions[i], requested.offset,
                      *state_->find(requested.topic, requested.index));
    }
    return amended.encode();
  }

  protocol::Reply fetch_offsets(Connection& connection, const protocol::Request& request) {
    const auto fetch = protocol::StableOffsetFetch::decode(request);
    return protocol::StableOffsetFetch::reply(
        pass(connection, fetch.mock_request), [&](protocol::FetchedOffset& returned) {
          const ClusterState::TransactionalOffsets& offsets =
              state_->transactional_offsets[ClusterState::GroupPartition{fetch.group, returned.topic,
                                                                         returned.partition}];
          if (fetch.require_stable && offsets.pending > 0) {
            returned = {returned.topic, returned.partition, -1, "", Error::unstable_offset_commit};
          } else if (offsets.from_transaction) {
            returned.offset = offsets.from_transaction->offset;
            returned.metadata = offsets.from_transaction->metadata;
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
