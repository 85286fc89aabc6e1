#include "sim/protocol/transaction.hpp"

namespace tarry::sim::protocol {
namespace {

ProducerId read_producer(Decoder& in) { return {in.read<std::int64_t>(), in.read<std::int16_t>()}; }

void read_offsets(Decoder& in, TransactionRequest& commit) {
  for (std::int64_t topics = in.compact_count(); topics > 0; --topics, in.no_tags()) {
    const std::string_view topic = in.compact_string();
    for (std::int64_t partitions = in.compact_count(); partitions > 0; --partitions, in.no_tags()) {
      CommittedOffset offset{topic, in.read<std::int32_t>(), in.read<std::int64_t>(), {}};
      in.skip<std::int32_t>();  // Leader epoch.
      offset.metadata = in.compact_string();
      commit.partitions.push_back(offset);
    }
  }
}

}  // namespace

bool is_transaction_api(Api api) {
  return api == Api::init_producer_id || api == Api::add_partitions_to_txn ||
         api == Api::add_offsets_to_txn || api == Api::txn_offset_commit || api == Api::end_txn;
}

TransactionRequest TransactionRequest::decode(const Request& request) {
  Decoder in{request.body};
  TransactionRequest result;
  if (request.api == Api::init_producer_id || request.api == Api::txn_offset_commit) {
    in.no_tags();  // The request header's tagged fields.
    result.transactional_id = in.compact_string();
  } else {
    result.transactional_id = in.string();
  }
  if (request.api == Api::init_producer_id)
    result.timeout = std::chrono::milliseconds{in.read<std::int32_t>()};
  if (request.api == Api::txn_offset_commit) result.group = in.compact_string();
  result.producer = read_producer(in);

  if (request.api == Api::add_partitions_to_txn) {
    in.for_each_partition([&](std::string_view topic, std::int32_t index) {
      result.partitions.push_back({topic, index, 0, {}});
    });
  }
  if (request.api == Api::end_txn) result.commit = in.read<std::int8_t>() != 0;
  if (request.api == Api::txn_offset_commit) {
    result.generation = in.read<std::int32_t>();
    result.member = in.compact_string();
    in.compact_string();  // Static instance id.
    read_offsets(in, result);
  }
  return result;
}

Reply TransactionRequest::reply(Api api, Error error, ProducerId issued) const {
  Encoder out;
  if (api == Api::init_producer_id) {
    out.no_tags().no_throttle().write(error).write(issued.id).write(issued.epoch).no_tags();
  } else if (api == Api::add_partitions_to_txn) {
    out.no_throttle().count(partitions.size());
    for (const CommittedOffset& each : partitions)
      out.string(each.topic).count(1).write(each.partition).write(error);
  } else if (api == Api::txn_offset_commit) {
    out.no_tags().no_throttle().compact_count(partitions.size());
    for (const CommittedOffset& each : partitions) {
      out.compact_string(each.topic).compact_count(1).write(each.partition).write(error).no_tags().no_tags();
    }
    out.no_tags();
  } else {
    out.no_throttle().write(error);
  }
  return out.finish();
}

StableOffsetFetch StableOffsetFetch::decode(const Request& request) {
  Decoder in{request.body};
  in.no_tags();
  const std::string_view group = in.compact_string();
  Encoder out;
  std::int64_t topics = in.compact_count();
  for (out.string(group).write(static_cast<std::int32_t>(topics)); topics > 0; --topics, in.no_tags()) {
    out.string(in.compact_string());
    const std::int64_t partitions = in.compact_count();
    out.write(static_cast<std::int32_t>(partitions))
        .raw(in.take(partitions * std::int64_t{sizeof(std::int32_t)}));
  }
  return {group, Request::make(Api::offset_fetch, out.finish()), in.read<std::int8_t>() != 0};
}

Reply StableOffsetFetch::reply(const Reply& from_mock, const std::function<void(FetchedOffset&)>& amend) {
  Decoder in{from_mock};
  in.skip<std::int32_t>();  // Throttle.
  std::vector<FetchedOffset> offsets;
  in.for_each_partition([&](std::string_view topic, std::int32_t index) {
    offsets.push_back(
        {std::string{topic}, index, in.read<std::int64_t>(), std::string{in.string()}, in.read<Error>()});
    amend(offsets.back());
  });

  constexpr std::int32_t no_leader_epoch = -1;
  Encoder out;
  out.no_tags().no_throttle().compact_count(offsets.size());
  for (const auto& [topic, partition, offset, metadata, error] : offsets) {
    out.compact_string(topic).compact_count(1).write(partition).write(offset).write(no_leader_epoch);
    out.compact_string(metadata).write(error).no_tags().no_tags();
  }
  return out.write(in.read<Error>()).no_tags().finish();
}

Reply advertise_transactions(const Request& request, Reply reply) {
  // The mock refuses an ApiVersions of a flexible version, and the client then asks again with an older one.
  constexpr std::int16_t first_flexible = 3;
  Decoder in{reply};
  if (request.version >= first_flexible || in.read<Error>() != Error::none) return reply;
  Encoder out;
  std::int32_t count = in.count();
  for (out.write(Error::none).write(count); count > 0; --count) {
    const auto api = in.read<Api>();
    out.write(api).write(in.read<std::int16_t>());
    auto newest = in.read<std::int16_t>();
    if (api == Api::offset_fetch) newest = StableOffsetFetch::version;
    if (api == Api::txn_offset_commit) newest = txn_offset_commit_version;
    out.write(newest);
  }
  return out.raw(in.rest()).finish();
}

}  // namespace tarry::sim::protocol
