#include "sim/protocol/batch.hpp"

#include <algorithm>
#include <boost/crc.hpp>

#include "sim/protocol/codec.hpp"
#include "sim/protocol/compression.hpp"

namespace tarry::sim::protocol {
namespace {

constexpr int compression_mask = 0x7;

/// Reads a record's offset delta or timestamp delta, and adds it to the batch's base value.
std::int64_t add_delta(std::int64_t base, Decoder& in) {
  std::int64_t sum = 0;
  if (__builtin_add_overflow(base, in.varint(), &sum))
    throw HarnessError{"a record on the simulated wire has an offset or a timestamp out of range"};
  return sum;
}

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

std::string Batch::with_base_offset(std::int64_t offset) const {
  Decoder in{bytes};
  in.skip<std::int64_t>();
  const auto length = in.read<std::int32_t>();
  in.skip<std::int32_t>();
  const std::string head = Encoder{}.write(offset).write(length).write<std::int32_t>(-1).finish();
  return std::string{bytes}.replace(0, head.size(), head);
}

std::vector<Record> Batch::records(std::int64_t first_offset) const {
  const std::string decompressed =
      decompress(static_cast<Compression>(attributes & compression_mask), payload);
  Decoder all{decompressed};
  std::vector<Record> result;
  for (std::int32_t i = 0; i < count; ++i) {
    Decoder in{all.take(all.varint())};
    Record& record = result.emplace_back();
    in.skip<std::int8_t>();  // Attributes.
    if (const std::int64_t ms = add_delta(base_timestamp, in); ms >= 0) {
      record.timestamp = WallTime{std::min(std::chrono::milliseconds{ms}, latest_timestamp)};
    }
    record.offset = add_delta(first_offset, in);
    record.key = nullable_bytes(in);
    record.value = nullable_bytes(in);
    for (std::int64_t headers = in.varint(); headers > 0; --headers) {
      record.headers.push_back({std::string{in.take(in.varint())}, nullable_bytes(in)});
    }
  }
  return result;
}

std::string encode_batch(const Batch& header, std::string_view key, std::string_view value) {
  Encoder record;
  // No attributes, a timestamp delta of zero, and an offset delta of zero.
  record.write<std::int8_t>(0).varint(0).varint(0);
  record.varint(std::ssize(key)).raw(key).varint(std::ssize(value)).raw(value).varint(0);
  const std::string bytes = record.finish();
  Encoder checksummed;
  checksummed.write(header.attributes)
      .write<std::int32_t>(0)
      .write(header.base_timestamp)
      .write(header.base_timestamp);
  checksummed.write(header.producer_id).write(header.producer_epoch).write(header.base_sequence).count(1);
  const std::string tail = checksummed.varint(std::ssize(bytes)).raw(bytes).finish();

  boost::crc_optimal<32, 0x1EDC'6F41, 0xFFFF'FFFF, 0xFFFF'FFFF, true, true> crc32c;
  crc32c.process_bytes(tail.data(), tail.size());
  constexpr std::int8_t magic = 2;
  const std::string body = Encoder{}
                               .write<std::int32_t>(0)
                               .write(magic)
                               .write(static_cast<std::uint32_t>(crc32c.checksum()))
                               .raw(tail)
                               .finish();
  return Encoder{}.write<std::int64_t>(0).bytes(body).finish();
}

std::string encode_marker(std::int64_t producer_id, std::int16_t producer_epoch, bool commit) {
  Batch header{};
  header.attributes = transactional_flag | control_flag;
  header.producer_id = producer_id;
  header.producer_epoch = producer_epoch;
  header.base_sequence = -1;
  // The key is a version and the marker's type. The value is a version and the coordinator's epoch.
  return encode_batch(header, Encoder{}.write<std::int16_t>(0).write<std::int16_t>(commit ? 1 : 0).finish(),
                      Encoder{}.write<std::int16_t>(0).write<std::int32_t>(0).finish());
}

}  // namespace tarry::sim::protocol
