#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "sim/protocol/codec.hpp"

// The parts of Kafka's wire protocol that the simulator needs in order to read and change the traffic between
// clients and the mock cluster. This header has the framing. The others have one family of requests each.
//
// The code handles only the versions that are listed here. A `decode` function throws HarnessError if its
// input is malformed, and any `string_view` in its result points into that input.
namespace tarry::sim::protocol {

/// Kafka's API keys, which say what kind a request is.
enum class Api : std::int16_t {
  produce = 0,
  fetch = 1,
  list_offsets = 2,
  metadata = 3,
  offset_commit = 8,
  offset_fetch = 9,
  find_coordinator = 10,
  join_group = 11,
  heartbeat = 12,
  leave_group = 13,
  sync_group = 14,
  api_versions = 18,
  init_producer_id = 22,
  add_partitions_to_txn = 24,
  add_offsets_to_txn = 25,
  end_txn = 26,
  txn_offset_commit = 28,
};

/// Kafka's error codes, as far as the simulator uses them.
enum class Error : std::int16_t {
  none = 0,
  not_leader = 6,
  message_too_large = 10,
  offset_metadata_too_large = 12,
  coordinator_loading = 14,
  not_coordinator = 16,
  not_enough_replicas = 19,
  illegal_generation = 22,
  unknown_member_id = 25,
  rebalance_in_progress = 27,
  invalid_request = 42,
  out_of_order_sequence = 45,
  invalid_producer_epoch = 47,
  invalid_txn_state = 48,
  concurrent_transactions = 51,
  member_id_required = 79,
  invalid_record = 87,
  unstable_offset_commit = 88,
};

/// The newest version of each request that the mock cluster may offer, and so the version that clients send.
/// Every supported librdkafka speaks these versions, and most of them have only fixed-width fields. With
/// newer ones, librdkafka 2.14.1 also wrongly reports log truncation after a leader moves.
inline constexpr std::array<std::pair<Api, std::int16_t>, 15> pinned_versions{{
    {Api::produce, 7},
    {Api::fetch, 11},
    {Api::list_offsets, 2},
    {Api::metadata, 2},
    {Api::offset_commit, 5},
    {Api::offset_fetch, 4},
    {Api::find_coordinator, 2},
    {Api::join_group, 5},
    {Api::heartbeat, 3},
    {Api::leave_group, 1},
    {Api::sync_group, 3},
    {Api::init_producer_id, 4},
    {Api::add_partitions_to_txn, 0},
    {Api::add_offsets_to_txn, 0},
    {Api::end_txn, 1},
}};
/// The first version of TxnOffsetCommit that names the group member. The mock cluster lacks it, so the
/// simulator answers that request itself.
inline constexpr std::int16_t txn_offset_commit_version = 3;

/// A frame is a request or a reply on the wire. It begins with its length, in this many bytes.
inline constexpr std::size_t frame_size_bytes = sizeof(std::int32_t);

/// A request with its header decoded and its body still encoded.
struct Request {
  Api api{};
  std::int16_t version = 0;
  std::int32_t correlation_id = 0;
  std::string client_id{};
  std::string body{};

  /// Builds a request of the pinned version, with no client id.
  static Request make(Api api, std::string body);
  /// Decodes a frame whose length has been removed. Throws HarnessError for a version that the simulator
  /// cannot read.
  static Request decode(std::string_view frame);
  /// Returns a whole frame, including its length.
  [[nodiscard]] std::string encode() const;
};

/// An encoded reply: all the bytes after the correlation id.
using Reply = std::string;

/// Returns the whole frame that answers `request` with `reply`.
std::string frame_reply(const Request& request, const Reply& reply);

}  // namespace tarry::sim::protocol
