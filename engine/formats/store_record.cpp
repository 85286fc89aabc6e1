#include "engine/formats/store_record.hpp"

#include <algorithm>
#include <array>
#include <boost/endian/conversion.hpp>
#include <charconv>
#include <string>

#include "engine/base/text.hpp"

namespace tarry::formats {
namespace {

constexpr std::string_view key_prefix = "tarry/";
constexpr std::string_view version = "tarry/1";
constexpr std::uint32_t null_length = 0xFFFF'FFFF;
constexpr std::size_t u32_size = 4;
constexpr std::int64_t max_key_time_ms = std::int64_t{1} << 50;

[[noreturn]] void throw_damaged() { throw StoreError{"it is damaged"}; }

void put_u32(std::string& out, std::size_t number) {
  std::array<unsigned char, u32_size> bytes{};
  boost::endian::store_big_u32(bytes.data(), static_cast<std::uint32_t>(number));
  out.append(bytes.begin(), bytes.end());
}

void put_bytes(std::string& out, std::optional<std::string_view> bytes) {
  put_u32(out, bytes ? bytes->size() : null_length);
  out += bytes.value_or("");
}

std::string_view take(std::string_view& in, std::size_t size) {
  if (in.size() < size) throw_damaged();
  const std::string_view taken = in.substr(0, size);
  in.remove_prefix(size);
  return taken;
}

std::uint32_t take_u32(std::string_view& in) {
  std::array<unsigned char, u32_size> bytes{};
  std::ranges::copy(take(in, u32_size), bytes.begin());
  return boost::endian::load_big_u32(bytes.data());
}

Bytes take_bytes(std::string_view& in) {
  const std::uint32_t length = take_u32(in);
  return length == null_length ? std::nullopt : Bytes{take(in, length)};
}

/// Takes a space and the number after it.
std::int64_t take_decimal(std::string_view& in, std::int64_t min, std::int64_t max) {
  std::int64_t number = 0;
  if (take(in, 1) != " ") throw_damaged();
  const auto [end, error] = std::from_chars(in.begin(), in.end(), number);
  if (error != std::errc{} || number < min || number > max) throw_damaged();
  in = {end, in.end()};
  return number;
}

}  // namespace

Record encode_store_record(const StoreWrite& write) {
  std::string key{version};
  for (const std::int64_t number :
       {static_cast<std::int64_t>(write.partition), write.key.offset.value,
        write.key.timestamp.time_since_epoch().count(), write.key.due.time_since_epoch().count()}) {
    key += ' ';
    key += std::to_string(number);
  }
  if (!write.record) return {.key = std::move(key)};

  const PackedRecord& record = *write.record;
  std::string value{write.cancel_key.begin(), write.cancel_key.end()};
  value.reserve(value.size() + record.content_size() + (u32_size * (3 + (2 * record.header_count()))));
  put_u32(value, record.header_count());
  put_bytes(value, record.key());
  put_bytes(value, record.value());
  record.for_each_header([&](const HeaderView& header) {
    put_bytes(value, header.name);
    put_bytes(value, header.value);
  });
  return {.key = std::move(key), .value = std::move(value)};
}

std::optional<StoreKey> decode_store_key(std::string_view key) {
  if (!key.starts_with(key_prefix)) return std::nullopt;
  if (const std::string_view found = take(key, std::min(key.find(' '), key.size())); found != version) {
    if (parse_number<int>(found.substr(key_prefix.size())) > 1)
      throw LaterVersionError{"a later release of Tarry wrote it"};
    throw_damaged();
  }
  StoreKey decoded{};
  decoded.partition = static_cast<PartitionId>(take_decimal(key, 0, INT32_MAX));
  decoded.schedule_key.offset = {take_decimal(key, 0, INT64_MAX - 1)};
  decoded.schedule_key.timestamp = Timestamp{Timestamp::duration{take_decimal(key, -1, max_key_time_ms)}};
  decoded.schedule_key.due = Timestamp{Timestamp::duration{take_decimal(key, 0, max_key_time_ms)}};
  if (!key.empty()) throw_damaged();
  return decoded;
}

ScheduleEntry decode_store_entry(const ScheduleKey& schedule_key, std::string_view value,
                                 Offset store_offset) {
  ScheduleEntry entry{schedule_key, store_offset};
  std::ranges::copy(take(value, entry.cancel_key.size()), entry.cancel_key.begin());
  const std::size_t headers = take_u32(value);
  const std::size_t length_bytes = u32_size * (2 + (2 * headers));
  if (length_bytes > value.size()) throw_damaged();
  entry.size = static_cast<std::uint32_t>(memory_footprint(headers, value.size() - length_bytes));
  return entry;
}

Record decode_store_record(const ScheduleKey& schedule_key, std::string_view value) {
  take(value, no_cancel_key.size());
  const std::size_t headers = take_u32(value);
  Record record{.offset = schedule_key.offset, .key = take_bytes(value), .value = take_bytes(value)};
  if (schedule_key.timestamp != no_timestamp) record.timestamp = schedule_key.timestamp;
  while (record.headers.size() < headers)
    record.headers.push_back({take_bytes(value).value_or(""), take_bytes(value)});
  if (!value.empty()) throw_damaged();
  return record;
}

}  // namespace tarry::formats
