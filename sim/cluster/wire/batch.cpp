#include "sim/cluster/wire/batch.hpp"

#include "sim/cluster/wire/codec.hpp"
#include "sim/cluster/wire/compression.hpp"

namespace tarry::sim::wire {
namespace {

constexpr int compression_mask = 0x7;

Bytes nullable_bytes(Decoder& in) {
  const std::int64_t size = in.varint();
  if (size < 0) return std::nullopt;
  return std::string{in.take(size)};
}

}  // namespace

Batch Batch::decode(std::string_view bytes) {
  Decoder outer{bytes};
  Batch batch{};
  batch.base_offset = outer.read<std::int64_t>();
  Decoder in{outer.bytes()};
  batch.bytes = bytes.substr(0, bytes.size() - outer.rest().size());
  in.skip<std::int32_t, std::int8_t, std::uint32_t>();  // Leader epoch, magic, CRC.
  batch.attributes = in.read<std::int16_t>();
  in.skip<std::int32_t>();  // Last offset delta.
  batch.base_timestamp = in.read<std::int64_t>();
  in.skip<std::int64_t>();  // Largest timestamp.
  batch.producer_id = in.read<std::int64_t>();
  batch.producer_epoch = in.read<std::int16_t>();
  batch.base_sequence = in.read<std::int32_t>();
  batch.count = in.count();
  batch.payload = in.rest();
  return batch;
}

std::vector<core::Record> Batch::records(std::int64_t first_offset) const {
  const std::string plain = decompress(static_cast<Compression>(attributes & compression_mask), payload);
  Decoder all{plain};
  std::vector<core::Record> result;
  for (std::int32_t i = 0; i < count; ++i) {
    Decoder in{all.take(all.varint())};
    core::Record& record = result.emplace_back();
    in.skip<std::int8_t>();  // Attributes.
    if (const std::int64_t ms = base_timestamp + in.varint(); ms >= 0) {
      record.timestamp = core::WallTime{std::chrono::milliseconds{ms}};
    }
    record.offset = {first_offset + in.varint()};
    record.key = nullable_bytes(in);
    record.value = nullable_bytes(in);
    for (std::int64_t headers = in.varint(); headers > 0; --headers) {
      record.headers.push_back({std::string{in.take(in.varint())}, nullable_bytes(in)});
    }
  }
  return result;
}

}  // namespace tarry::sim::wire
