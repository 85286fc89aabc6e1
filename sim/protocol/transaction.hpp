#pragma once

#include <chrono>
#include <functional>
#include <vector>

#include "sim/protocol/group.hpp"

namespace tarry::sim::protocol {

/// A producer id with its epoch. Kafka fences an older producer by raising the epoch.
struct ProducerId {
  std::int64_t id = -1;
  std::int16_t epoch = -1;

  bool operator==(const ProducerId&) const = default;
};

/// Any of the requests of a transactional producer: InitProducerId, AddPartitionsToTxn, AddOffsetsToTxn,
/// TxnOffsetCommit or EndTxn. Fields that a request does not have keep their defaults.
struct TransactionRequest {
  std::string_view transactional_id{};  ///< Empty for a producer that is only idempotent.
  ProducerId producer{};
  std::chrono::milliseconds timeout{};  ///< Only in InitProducerId.
  /// In AddPartitionsToTxn, the partitions without offsets. In TxnOffsetCommit, the offsets to commit.
  std::vector<CommittedOffset> partitions{};
  std::string_view group{};  ///< Only in TxnOffsetCommit, as are `generation` and `member`.
  std::int32_t generation = -1;
  std::string_view member{};
  bool commit = false;  ///< Only in EndTxn. False means abort.

  static TransactionRequest decode(const Request& request);
  /// Encodes the reply, with the same `error` for every partition. Only InitProducerId's reply includes
  /// `issued`.
  [[nodiscard]] Reply reply(Api api, Error error, ProducerId issued = {}) const;
};

/// Whether TransactionRequest can decode requests of this kind.
bool is_transaction_api(Api api);

/// One partition in the answer to an OffsetFetch.
struct FetchedOffset {
  std::string topic;
  std::int32_t partition;
  std::int64_t offset;
  std::string metadata;
  Error error;
};

/// An OffsetFetch of version 7. That is the first version in which a consumer can require stable offsets,
/// which are those that no open transaction is about to change. The mock cluster is held to an older version,
/// so this type translates the request down and the reply back up.
struct StableOffsetFetch {
  static constexpr std::int16_t version = 7;

  std::string_view group;
  Request mock_request;  ///< The same request in the pinned version.
  bool require_stable;

  static StableOffsetFetch decode(const Request& request);
  /// Translates the mock's reply to version 7. `amend` is called with each partition first, and may change
  /// it.
  static Reply reply(const Reply& from_mock, const std::function<void(FetchedOffset&)>& amend);
};

/// Changes the mock's reply to ApiVersions so that it offers the versions of OffsetFetch and TxnOffsetCommit
/// that transactions need. The simulator handles those versions itself.
Reply advertise_transactions(const Request& request, Reply reply);

}  // namespace tarry::sim::protocol
