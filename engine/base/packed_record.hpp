#pragma once

#include <atomic>
#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string_view>

#include "engine/base/record.hpp"

namespace tarry {

/// Like Bytes, but it does not own them.
using BytesView = std::optional<std::string_view>;

struct HeaderView {
  std::string_view name;
  BytesView value;
};

/// A record whose bytes belong to something else, such as a Fetch response.
struct RecordView {
  Offset offset{};
  std::optional<WallTime> timestamp{};
  BytesView key{};
  BytesView value{};
  std::span<const HeaderView> headers{};
  bool has_damaged_headers = false;
};

Record copy_of(const RecordView& record);

/// A record as a route holds it: one block of memory that never changes. Its key, value and headers follow
/// this object in the block. A Record has an allocation for each of them, which costs a cache miss each.
class PackedRecord {
 public:
  PackedRecord(const PackedRecord&) = delete;
  PackedRecord& operator=(const PackedRecord&) = delete;

  [[nodiscard]] Offset offset() const { return offset_; }
  [[nodiscard]] std::optional<WallTime> timestamp() const {
    return has_timestamp_ ? std::optional{timestamp_} : std::nullopt;
  }
  [[nodiscard]] BytesView key() const { return view(bytes(), key_size_); }
  [[nodiscard]] BytesView value() const { return view(bytes() + length(key_size_), value_size_); }
  [[nodiscard]] std::size_t header_count() const { return header_count_; }
  /// See `Record::has_damaged_headers`.
  [[nodiscard]] bool has_damaged_headers() const { return has_damaged_headers_; }
  /// The number of bytes in the key, the value and the headers.
  [[nodiscard]] std::size_t content_size() const { return content_size_; }

  /// Calls `visit` with a HeaderView of each header, in order.
  void for_each_header(auto visit) const {
    const char* next = bytes() + length(key_size_) + length(value_size_);
    for (std::size_t left = header_count_; left > 0; --left) {
      HeaderSizes sizes{};
      std::memcpy(&sizes, next, sizeof sizes);
      next += sizeof sizes;
      visit(HeaderView{{next, length(sizes.name)}, view(next + sizes.name, sizes.value)});
      next += length(sizes.name) + length(sizes.value);
    }
  }

  [[nodiscard]] Record unpack() const;

 private:
  friend class RecordPool;

  /// A number of bytes, or -1 for null. Kafka's sizes have the same range.
  using Size = std::int32_t;
  struct HeaderSizes {
    Size name;
    Size value;
  };

  /// The object must be at the start of a block of `block_size_for(record)` bytes or more.
  explicit PackedRecord(const RecordView& record);
  ~PackedRecord() = default;

  /// Throws std::length_error if the record is too large for Kafka's format.
  static std::size_t block_size_for(const RecordView& record);
  [[nodiscard]] std::size_t block_size() const {
    return sizeof *this + content_size_ + (header_count_ * sizeof(HeaderSizes));
  }
  static std::size_t length(Size size) { return size < 0 ? 0 : static_cast<std::size_t>(size); }
  static BytesView view(const char* data, Size size) {
    return size < 0 ? std::nullopt : BytesView{std::in_place, data, length(size)};
  }
  [[nodiscard]] const char* bytes() const { return reinterpret_cast<const char*>(this + 1); }

  friend void intrusive_ptr_add_ref(const PackedRecord* record) {
    record->references_.fetch_add(1, std::memory_order_relaxed);
  }
  friend void intrusive_ptr_release(const PackedRecord* record);

  Offset offset_;
  WallTime timestamp_;
  mutable std::atomic<std::uint32_t> references_ = 1;
  Size key_size_ = 0;
  Size value_size_ = 0;
  std::uint32_t content_size_ = 0;
  std::uint32_t header_count_;
  bool has_timestamp_;
  bool has_damaged_headers_;
};

void intrusive_ptr_release(const PackedRecord* record);

/// Shares the ownership of a PackedRecord, also between threads.
using RecordPtr = boost::intrusive_ptr<const PackedRecord>;

RecordPtr pack(const Record& record);

inline std::size_t memory_footprint(const PackedRecord& record) {
  return memory_footprint(record.header_count(), record.content_size());
}

}  // namespace tarry
