#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <utility>

#include "sim/protocol/codec.hpp"

namespace tarry::sim::protocol {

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

/// The mock is held to these versions, which every supported librdkafka speaks and which mostly have
/// fixed-width fields. With newer ones, 2.14.1 also reports false truncation after a leader moves.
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
/// The first that names the member. The mock does not have it.
inline constexpr std::int16_t txn_offset_commit_version = 3;

struct Request {
  Api api{};
  std::int16_t version = 0;
  std::int32_t correlation = 0;
  std::string client_id{};
  std::string body{};

  /// A request of the pinned version.
  static Request make(Api api, std::string body);
  /// From a frame without its size. Throws HarnessError for a version other than the pinned one.
  static Request decode(std::string_view frame);
  /// A whole frame.
  [[nodiscard]] std::string encode() const;
};

/// Everything after the correlation id.
using Reply = std::string;

std::string frame_reply(const Request& request, const Reply& reply);

}  // namespace tarry::sim::protocol
