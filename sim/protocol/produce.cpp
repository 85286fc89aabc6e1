#include "sim/protocol/produce.hpp"

namespace tarry::sim::protocol {
namespace {

void expect_one(Decoder& in) {
  if (in.count() != 1) {
    throw HarnessError{"a Produce has several partitions, which the simulator does not read"};
  }
}

}  // namespace

Produce Produce::decode(const Request& request) {
  Decoder in{request.body};
  in.string();                            // Transactional id.
  in.skip<std::int16_t, std::int32_t>();  // Acks, timeout.
  expect_one(in);
  const std::string_view topic = in.string();
  expect_one(in);
  return {topic, in.read<std::int32_t>(), Batch::decode(in.bytes())};
}

Request Produce::encode(std::string_view transactional_id) const {
  Encoder out;
  (transactional_id.empty() ? out.null_string() : out.string(transactional_id))
      .write<std::int16_t>(-1)
      .write(30'000);
  return Request::make(Api::produce,
                       out.count(1).string(topic).count(1).write(partition).bytes(batch.bytes).finish());
}

ProduceReply ProduceReply::decode(const Reply& reply) {
  Decoder in{reply};
  expect_one(in);
  in.string();
  expect_one(in);
  in.skip<std::int32_t>();  // Partition.
  ProduceReply result{in.read<Error>(), in.read<std::int64_t>()};
  in.skip<std::int64_t>();  // Append time.
  result.log_start = in.read<std::int64_t>();
  return result;
}

Reply ProduceReply::encode(const Produce& produce) const {
  constexpr std::int64_t no_append_time = -1;
  Encoder out;
  out.count(1).string(produce.topic).count(1).write(produce.partition);
  return out.write(error).write(base_offset).write(no_append_time).write(log_start).no_throttle().finish();
}

}  // namespace tarry::sim::protocol
