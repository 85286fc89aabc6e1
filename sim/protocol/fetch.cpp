#include "sim/protocol/fetch.hpp"

namespace tarry::sim::protocol {
namespace {

constexpr std::int32_t none = -1;

/// Writes an array of topics, each with an array of partitions. Consecutive partitions of one topic share an
/// entry.
template <typename Partition>
void write_by_topic(Encoder& out, const std::vector<Partition>& partitions, auto write_partition) {
  const auto run_end = [&](std::size_t begin) {
    std::size_t end = begin;
    while (end < partitions.size() && partitions[end].topic == partitions[begin].topic) ++end;
    return end;
  };
  std::size_t topics = 0;
  for (std::size_t i = 0; i < partitions.size(); i = run_end(i)) ++topics;
  out.count(topics);
  for (std::size_t i = 0; i < partitions.size();) {
    const std::size_t end = run_end(i);
    out.string(partitions[i].topic).count(end - i);
    for (; i < end; ++i) write_partition(partitions[i]);
  }
}

}  // namespace

Fetch Fetch::decode(const Request& request) {
  Decoder in{request.body};
  Fetch fetch;
  in.skip<std::int32_t>();  // Replica id.
  fetch.max_wait = std::chrono::milliseconds{in.read<std::int32_t>()};
  in.skip<std::int32_t>();  // Minimum bytes.
  fetch.max_bytes = in.read<std::int32_t>();
  fetch.read_committed = in.read<std::int8_t>() != 0;
  in.skip<std::int32_t, std::int32_t>();  // Session, session epoch.
  in.for_each_partition([&](std::string_view topic, std::int32_t index) {
    in.skip<std::int32_t>();  // Leader epoch.
    const auto offset = in.read<std::int64_t>();
    in.skip<std::int64_t>();  // Log start.
    fetch.partitions.push_back({topic, index, offset, in.read<std::int32_t>()});
  });
  return fetch;
}

Request Fetch::encode() const {
  Encoder out;
  out.write(none).write(static_cast<std::int32_t>(max_wait.count())).write<std::int32_t>(1).write(max_bytes);
  out.write<std::int8_t>(read_committed ? 1 : 0).write<std::int32_t>(0).write(none);
  write_by_topic(out, partitions, [&](const Partition& partition) {
    out.write(partition.index)
        .write(none)
        .write(partition.offset)
        .write<std::int64_t>(none)
        .write(partition.max_bytes);
  });
  return Request::make(Api::fetch, out.count(0).string("").finish());  // No forgotten topics, no rack.
}

FetchReply FetchReply::decode(const Reply& reply) {
  Decoder in{reply};
  FetchReply result;
  in.skip<std::int32_t, Error, std::int32_t>();  // Throttle, overall error, session.
  in.for_each_partition([&](std::string_view topic, std::int32_t index) {
    Partition partition{std::string{topic}, index, in.read<Error>(), in.read<std::int64_t>()};
    if (const auto stable = in.read<std::int64_t>(); stable != partition.end_offset)
      partition.stable_offset = stable;
    partition.log_start = in.read<std::int64_t>();
    for (std::int32_t aborted = in.count(); aborted > 0; --aborted) {
      const auto producer = in.read<std::int64_t>();
      partition.aborted.emplace_back(producer, in.read<std::int64_t>());
    }
    in.skip<std::int32_t>();  // Preferred replica.
    partition.batches = in.bytes();
    result.partitions.push_back(std::move(partition));
  });
  return result;
}

Reply FetchReply::encode() const {
  Encoder out;
  out.no_throttle().write(Error::none).write<std::int32_t>(0);
  write_by_topic(out, partitions, [&](const Partition& partition) {
    out.write(partition.index).write(partition.error).write(partition.end_offset);
    out.write(partition.stable_offset.value_or(partition.end_offset))
        .write(partition.log_start)
        .count(partition.aborted.size());
    for (const auto& [producer, first] : partition.aborted) out.write(producer).write(first);
    out.write(none).bytes(partition.batches);
  });
  return out.finish();
}

}  // namespace tarry::sim::protocol
