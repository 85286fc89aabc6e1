#include "engine/base/packed_record.hpp"

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "engine/base/record_pool.hpp"

namespace tarry {

PackedRecord::PackedRecord(const RecordView& record)
    : offset_{record.offset},
      timestamp_{record.timestamp.value_or(WallTime{})},
      header_count_{static_cast<std::uint32_t>(record.headers.size())},
      has_timestamp_{record.timestamp.has_value()},
      has_damaged_headers_{record.has_damaged_headers} {
  char* next = reinterpret_cast<char*>(this + 1);
  const auto append = [&](BytesView bytes) -> Size {
    if (!bytes) return -1;
    next = std::copy_n(bytes->data(), bytes->size(), next);
    content_size_ += static_cast<std::uint32_t>(bytes->size());
    return static_cast<Size>(bytes->size());
  };
  key_size_ = append(record.key);
  value_size_ = append(record.value);
  for (const auto& [name, value] : record.headers) {
    char* const place_of_sizes = next;
    next += sizeof(HeaderSizes);
    const HeaderSizes sizes{append(name), append(value)};
    std::memcpy(place_of_sizes, &sizes, sizeof sizes);
  }
}

std::size_t PackedRecord::block_size_for(const RecordView& record) {
  const auto size_of = [](BytesView bytes) { return bytes ? bytes->size() : 0; };
  std::size_t size = sizeof(PackedRecord) + size_of(record.key) + size_of(record.value);
  for (const auto& [name, value] : record.headers) size += sizeof(HeaderSizes) + name.size() + size_of(value);
  if (size > INT32_MAX) throw std::length_error{"a record cannot have more than 2 GiB"};
  return size;
}

Record copy_of(const RecordView& record) {
  Record copy{record.offset,
              record.timestamp,
              Bytes{record.key},
              Bytes{record.value},
              {},
              record.has_damaged_headers};
  copy.headers.reserve(record.headers.size());
  for (const auto& [name, value] : record.headers) copy.headers.push_back({std::string{name}, Bytes{value}});
  return copy;
}

Record PackedRecord::unpack() const {
  std::vector<HeaderView> headers;
  headers.reserve(header_count_);
  for_each_header([&](const HeaderView& header) { headers.push_back(header); });
  return copy_of({offset_, timestamp(), key(), value(), headers, has_damaged_headers_});
}

void intrusive_ptr_release(const PackedRecord* record) {
  if (record->references_.fetch_sub(1, std::memory_order_acq_rel) == 1)
    ::operator delete(const_cast<PackedRecord*>(record));
}

RecordPtr pack(const Record& record) {
  std::vector<HeaderView> headers;
  headers.reserve(record.headers.size());
  for (const auto& [name, value] : record.headers) headers.push_back({name, value});
  return RecordPool::allocate(
      {record.offset, record.timestamp, record.key, record.value, headers, record.has_damaged_headers});
}

}  // namespace tarry
