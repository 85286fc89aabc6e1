#pragma once

#include <chrono>
#include <functional>
#include <vector>

#include "sim/protocol/group.hpp"

namespace tarry::sim::protocol {

struct ProducerId {
  std::int64_t id = -1;
  std::int16_t epoch = -1;

  bool operator==(const ProducerId&) const = default;
};

/// InitProducerId, AddPartitionsToTxn, AddOffsetsToTxn, TxnOffsetCommit or EndTxn. Each uses some of the
/// fields.
struct TransactionRequest {
  std::string_view transactional_id{};  ///< Empty for a producer that is only idempotent.
  ProducerId producer{};
  std::chrono::milliseconds timeout{};
  std::vector<CommittedOffset> partitions{};  ///< With offsets only in a TxnOffsetCommit.
  std::string_view group{};
  std::int32_t generation = -1;
  std::string_view member{};
  bool commit = false;

  static TransactionRequest decode(const Request& request);
  /// `issued` is for InitProducerId.
  [[nodiscard]] Reply reply(Api api, Error error, ProducerId issued = {}) const;
};

bool is_transaction_api(Api api);

/// One partition in the answer to an OffsetFetch.
struct FetchedOffset {
  std::string topic;
  std::int32_t partition;
  std::int64_t offset;
  std::string metadata;
  Error error;
};

/// An OffsetFetch of version 7, the first that can ask for offsets that no transaction is about to change.
struct StableOffsetFetch {
  static constexpr std::int16_t version = 7;

  std::string_view group;
  Request for_mock;
  bool require_stable;

  static StableOffsetFetch decode(const Request& request);
  /// From the mock's reply, with each partition as `amend` leaves it.
  static Reply reply(const Reply& from_mock, const std::function<void(FetchedOffset&)>& amend);
};

/// The mock's reply to ApiVersions, with the two versions that only the wire layer speaks.
Reply advertise_transactions(const Request& request, Reply reply);

}  // namespace tarry::sim::protocol
