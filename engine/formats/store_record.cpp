#include "engine/formats/store_record.hpp"

#include <algorithm>
#include <charconv>
#include <string>

namespace tarry::formats {
namespace {

constexpr std::string_view family = "tarry/";
constexpr std::string_view version = "tarry/1";
constexpr std::uint32_t null_length = 0xFFFF'FFFF;
constexpr std::size_t number_size = 4;
constexpr std::int64_t latest_ms = std::int64_t{1} << 50;

[[noreturn]] void fail() { throw StoreError{"it is damaged"}; }

void put_number(std::string& out, std::size_t number) {
  for (const unsigned shift : {24U, 16U, 8U, 0U}) out += static_cast<char>(number >> shift);
}

void put_bytes(std::string& out, std::optional<std::string_view> bytes) {
  put_number(out, bytes ? bytes->size() : null_length);
  out += bytes.value_or("");
}

std::string_view take(std::string_view& in, std::size_t size) {
  if (in.size() < size) fail();
  const std::string_view taken = in.substr(0, size);
  in.remove_prefix(size);
  return taken;
}

std::uint32_t take_number(std::string_view& in) {
  std::uint32_t number = 0;
  for (const char byte : take(in, number_size)) number = (number << 8U) | static_cast<unsigned char>(byte);
  return number;
}

Bytes take_bytes(std::string_view& in) {
  const std::uint32_t length = take_number(in);
  return length == null_length ? std::nullopt : Bytes{take(in, length)};
}

std::int64_t take_decimal(std::string_view& in, std::int64_t least, std::int64_t most) {
  std::int64_t number = 0;
  if (take(in, 1) != " ") fail();
  const auto [end, error] = std::from_chars(in.begin(), in.end(), number);
  if (error != std::errc{} || number < least || number > most) fail();
  in = {end, in.end()};
  return number;
}

}  // namespace

Record encode(const StoreWrite& write) {
  std::string key{version};
  for (const std::int64_t number :
       {static_cast<std::int64_t>(write.partition), write.key.offset.value,
        write.key.timestamp.time_since_epoch().count(), write.key.due.time_since_epoch().count()}) {
    key += ' ';
    key += std::to_string(number);
  }
  if (!write.record) return {.key = std::move(key)};

  const Record& record = *write.record;
  std::string value{write.cancel_key.begin(), write.cancel_key.end()};
  value.reserve(value.size() + content_size(record) + (number_size * (3 + (2 * record.headers.size()))));
  put_number(value, record.headers.size());
  put_bytes(value, record.key);
  put_bytes(value, record.value);
  for (const Header& header : record.headers) {
    put_bytes(value, header.name);
    put_bytes(value, header.value);
  }
  return {.key = std::move(key), .value = std::move(value)};
}

std::optional<StoreKey> decode_key(std::string_view key) {
  if (!key.starts_with(family)) return std::nullopt;
  if (take(key, std::min(key.find(' '), key.size())) != version)
    throw StoreError{"a later release of Tarry wrote it"};
  StoreKey decoded{};
  decoded.partition = static_cast<PartitionId>(take_decimal(key, 0, INT32_MAX));
  decoded.schedule_key.offset = {take_decimal(key, 0, INT64_MAX - 1)};
  decoded.schedule_key.timestamp = Timestamp{Timestamp::duration{take_decimal(key, -1, latest_ms)}};
  decoded.schedule_key.due = Timestamp{Timestamp::duration{take_decimal(key, 0, latest_ms)}};
  if (!key.empty()) fail();
  return decoded;
}

ScheduleEntry decode_entry(const ScheduleKey& schedule_key, std::string_view value, Offset place) {
  ScheduleEntry entry{schedule_key, place};
  std::ranges::copy(take(value, entry.cancel_key.size()), entry.cancel_key.begin());
  const std::size_t headers = take_number(value);
  const std::size_t lengths = number_size * (2 + (2 * headers));
  if (lengths > value.size()) fail();
  entry.size =
      static_cast<std::uint32_t>(memory_footprint({}) + (headers * sizeof(Header)) + value.size() - lengths);
  return entry;
}

Record decode_record(const ScheduleKey& schedule_key, std::string_view value) {
  take(value, no_cancel_key.size());
  const std::size_t headers = take_number(value);
  Record record{.offset = schedule_key.offset, .key = take_bytes(value), .value = take_bytes(value)};
  if (schedule_key.timestamp != no_timestamp) record.timestamp = schedule_key.timestamp;
  while (record.headers.size() < headers)
    record.headers.push_back({take_bytes(value).value_or(""), take_bytes(value)});
  if (!value.empty()) fail();
  return record;
}

}  // namespace tarry::formats
