#include "sim/protocol/batch.hpp"

#include <algorithm>

#include "sim/base/crc32c.hpp"
#include "sim/protocol/compression.hpp"

namespace tarry::sim::protocol {
namespace {

constexpr std::int8_t magic = 2;
// Positions in a batch.
constexpr std::size_t length_at = 8;
constexpr std::size_t leader_epoch_at = 12;
constexpr std::size_t checksum_at = 17;
constexpr std::size_t checksummed_from = 21;
// A count in a batch may be false, so no more than this is reserved on its word.
constexpr std::int64_t max_reserved = 10'000;

std::uint32_t checksum_of(std::string_view batch) { return crc32c(batch.substr(checksummed_from)); }

/// Reads a record's offset delta or timestamp delta, and adds it to the batch's base value.
std::int64_t add_delta(std::int64_t base, Decoder& in) {
  std::int64_t sum = 0;
  if (__builtin_add_overflow(base, in.varint(), &sum))
    throw MalformedMessage{"a record has an offset or a timestamp out of range"};
  return sum;
}

Bytes read_nullable(Decoder& in) {
  const std::int64_t size = in.varint();
  if (size < 0) return std::nullopt;
  return std::string{in.take(size)};
}

void write_nullable(Encoder& out, const Bytes& bytes) {
  bytes ? out.varint(std::ssize(*bytes)).raw(*bytes) : out.varint(-1);
}

Record decode_record(std::string_view bytes, const BatchHeader& batch) {
  Decoder in{bytes};
  Record record;
  in.skip<std::int8_t>();  // Attributes.
  std::int64_t timestamp = add_delta(batch.base_timestamp, in);
  if ((batch.attributes & log_append_time_flag) != 0) timestamp = batch.max_timestamp;
  if (timestamp >= 0)
    record.timestamp = WallTime{std::min(std::chrono::milliseconds{timestamp}, latest_timestamp)};
  record.offset = add_delta(batch.base_offset, in);
  record.key = read_nullable(in);
  record.value = read_nullable(in);
  const std::int64_t headers = in.varint();
  record.headers.reserve(static_cast<std::size_t>(std::clamp<std::int64_t>(headers, 0, max_reserved)));
  while (std::ssize(record.headers) < headers)
    record.headers.push_back({std::string{in.take(in.varint())}, read_nullable(in)});
  return record;
}

/// Calls `visit` with the bytes of each record, without their length.
void for_each_record(const Batch& batch, auto visit) {
  const auto compression = static_cast<Compression>(batch.attributes & compression_mask);
  const std::string decompressed =
      compression == Compression::none ? "" : decompress(compression, batch.payload);
  Decoder in{compression == Compression::none ? batch.payload : decompressed};
  for (std::int32_t i = 0; i < batch.count; ++i) visit(in.take(in.varint()));
  if (!in.rest().empty()) throw MalformedMessage{"a batch has more records than it says"};
}

}  // namespace

Batch Batch::decode(std::string_view bytes) {
  Decoder outer{bytes};
  Batch batch;
  batch.base_offset = outer.read<std::int64_t>();
  Decoder in{outer.bytes()};
  batch.bytes = bytes.substr(0, bytes.size() - outer.rest().size());
  batch.leader_epoch = in.read<std::int32_t>();
  if (in.read<std::int8_t>() != magic) throw MalformedMessage{"a batch is not in Kafka's current format"};
  in.skip<std::uint32_t>();  // The checksum.
  Fields{in, 0, false}.always(batch.attributes, batch.last_offset_delta, batch.base_timestamp,
                              batch.max_timestamp, batch.producer.id, batch.producer.epoch,
                              batch.base_sequence, batch.count);
  batch.payload = in.rest();
  return batch;
}

bool Batch::has_valid_checksum() const {
  return Decoder{bytes.substr(checksum_at)}.read<std::uint32_t>() == checksum_of(bytes);
}

std::vector<Record> Batch::records() const {
  std::vector<Record> result;
  result.reserve(static_cast<std::size_t>(std::clamp<std::int64_t>(count, 0, max_reserved)));
  for_each_record(*this, [&](std::string_view record) { result.push_back(decode_record(record, *this)); });
  return result;
}

std::string Batch::filter(const std::function<bool(const Record&)>& keep) const {
  BatchHeader filtered = header();
  filtered.attributes &= ~compression_mask;
  filtered.count = 0;
  Encoder kept;
  for_each_record(*this, [&](std::string_view record) {
    if (!keep(decode_record(record, *this))) return;
    kept.varint(std::ssize(record)).raw(record);
    ++filtered.count;
  });
  if (filtered.count == count) return std::string{bytes};
  return filtered.count == 0 ? "" : encode_batch(filtered, kept.written());
}

std::string encode_batch(const BatchHeader& header, std::string_view payload) {
  Encoder out;
  out.write(header.base_offset).count(0).write(header.leader_epoch).write(magic).write<std::uint32_t>(0);
  out.write(header.attributes).write(header.last_offset_delta).write(header.base_timestamp);
  out.write(header.max_timestamp).write(header.producer.id).write(header.producer.epoch);
  out.write(header.base_sequence).write(header.count).raw(payload);
  out.overwrite(length_at, static_cast<std::int32_t>(out.written().size() - leader_epoch_at));
  return out.overwrite(checksum_at, checksum_of(out.written())).finish();
}

std::string encode_batch(BatchHeader header, std::span<const Record> records) {
  header.base_timestamp = epoch_milliseconds(records.front().timestamp);
  header.count = 0;
  Encoder payload;
  for (const Record& record : records) {
    const std::int64_t timestamp = epoch_milliseconds(record.timestamp);
    header.max_timestamp = std::max(header.max_timestamp, timestamp);
    header.last_offset_delta = header.count++;
    Encoder out;
    out.write<std::int8_t>(0).varint(timestamp - header.base_timestamp).varint(header.last_offset_delta);
    write_nullable(out, record.key);
    write_nullable(out, record.value);
    out.varint(std::ssize(record.headers));
    for (const auto& [name, value] : record.headers)
      write_nullable(out.varint(std::ssize(name)).raw(name), value);
    payload.varint(std::ssize(out.written())).raw(out.written());
  }
  return encode_batch(header, payload.written());
}

std::string encode_marker(ProducerId producer, bool commit, WallTime now) {
  // The key is a version and the marker's type. The value is a version and the coordinator's epoch.
  const Record marker{.timestamp = now,
                      .key = Encoder{}.write<std::int16_t>(0).write<std::int16_t>(commit ? 1 : 0).finish(),
                      .value = Encoder{}.write<std::int16_t>(0).write<std::int32_t>(0).finish()};
  return encode_batch({.attributes = transactional_flag | control_flag, .producer = producer},
                      std::span{&marker, 1});
}

void set_log_position(std::string& batch, std::int64_t base_offset, std::int32_t leader_epoch) {
  batch =
      Encoder{std::move(batch)}.overwrite(0, base_offset).overwrite(leader_epoch_at, leader_epoch).finish();
}

}  // namespace tarry::sim::protocol
