#pragma once

#include <endian.h>

#include <concepts>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "sim/base/harness_error.hpp"

namespace tarry::sim::protocol {

/// A fixed-width number. On the wire it is big-endian.
template <typename T>
concept Field = std::integral<T> || std::is_enum_v<T>;

/// Reads the primitive types of Kafka's protocol from the front of a buffer. The views that it returns point
/// into that buffer. Every read throws HarnessError if the input is too short or malformed.
class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : rest_{bytes} {}

  /// The bytes that have not been read yet.
  [[nodiscard]] std::string_view rest() const { return rest_; }

  /// Reads `size` bytes. A negative size is Kafka's null, and gives an empty view.
  std::string_view take(std::int64_t size) {
    if (size > std::ssize(rest_)) throw HarnessError{"a Kafka message on the simulated wire is cut short"};
    const std::string_view taken = rest_.substr(0, size < 0 ? 0 : static_cast<std::size_t>(size));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  template <Field T>
  T read() {
    std::uint64_t value = 0;
    std::memcpy(&value, take(sizeof(T)).data(), sizeof(T));
    return static_cast<T>(be64toh(value) >> (64 - (8 * sizeof(T))));
  }

  /// Skips one field of each of the given types.
  template <Field... T>
  void skip() {
    take((sizeof(T) + ...));
  }

  /// Reads the length of an array.
  std::int32_t count() { return read<std::int32_t>(); }
  std::string_view string() { return take(read<std::int16_t>()); }
  std::string_view bytes() { return take(read<std::int32_t>()); }

  /// Reads an array of topics, each with an array of partitions, as most messages have. For each partition it
  /// calls `read_rest(topic, index)`, which must read the fields that follow the partition's index.
  void for_each_partition(std::invocable<std::string_view, std::int32_t> auto read_rest) {
    for (std::int32_t topics = count(); topics > 0; --topics) {
      const std::string_view topic = string();
      for (std::int32_t partitions = count(); partitions > 0; --partitions) {
        read_rest(topic, read<std::int32_t>());
      }
    }
  }

  std::uint64_t unsigned_varint() {
    std::uint64_t number = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const auto byte = read<std::uint8_t>();
      number |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80U) return number;
    }
    throw HarnessError{"a varint on the simulated wire is too long"};
  }

  /// Reads a signed, zigzag-encoded varint, as records use.
  std::int64_t varint() {
    const std::uint64_t zigzag = unsigned_varint();
    return static_cast<std::int64_t>((zigzag >> 1U) ^ -(zigzag & 1U));
  }

  /// Reads the length of an array, or -1 for null. The compact types and tagged fields occur only in the
  /// newer, "flexible" versions of a request (KIP-482).
  std::int64_t compact_count() {
    const std::uint64_t count_plus_one = unsigned_varint();
    if (count_plus_one > INT32_MAX) throw HarnessError{"a count on the simulated wire is too large"};
    return static_cast<std::int64_t>(count_plus_one) - 1;
  }
  std::string_view compact_string() { return take(compact_count()); }
  /// Reads a list of tagged fields, and throws HarnessError unless it is empty.
  void no_tags() {
    if (unsigned_varint() != 0)
      throw HarnessError{"a request has tagged fields, which the simulator does not read"};
  }

 private:
  std::string_view rest_;
};

/// Writes the primitive types of Kafka's protocol. Each method mirrors the Decoder's of the same name, and
/// calls can be chained.
class Encoder {
 public:
  Encoder() {
    constexpr std::size_t typical_message_bytes = 240;
    bytes_.reserve(typical_message_bytes);
  }

  template <Field T>
  Encoder& write(T value) {
    const std::uint64_t big_endian = htobe64(static_cast<std::uint64_t>(value) << (64 - (8 * sizeof(T))));
    bytes_.append(reinterpret_cast<const char*>(&big_endian), sizeof(T));
    return *this;
  }

  /// Appends bytes with no length before them.
  Encoder& raw(std::string_view bytes) {
    bytes_ += bytes;
    return *this;
  }

  Encoder& count(std::size_t size) { return write(static_cast<std::int32_t>(size)); }
  Encoder& string(std::string_view text) { return write(static_cast<std::int16_t>(text.size())).raw(text); }
  Encoder& null_string() { return write<std::int16_t>(-1); }
  Encoder& bytes(std::string_view bytes) { return count(bytes.size()).raw(bytes); }
  /// Writes a reply's `throttle_time_ms` as zero.
  Encoder& no_throttle() { return write<std::int32_t>(0); }

  Encoder& unsigned_varint(std::uint64_t number) {
    for (; number >= 0x80U; number >>= 7U) write(static_cast<std::uint8_t>(number | 0x80U));
    return write(static_cast<std::uint8_t>(number));
  }
  Encoder& varint(std::int64_t number) {
    return unsigned_varint((static_cast<std::uint64_t>(number) << 1U) ^
                           static_cast<std::uint64_t>(number >> 63));
  }
  Encoder& compact_count(std::size_t size) { return unsigned_varint(size + 1); }
  Encoder& compact_string(std::string_view text) { return compact_count(text.size()).raw(text); }
  Encoder& no_tags() { return unsigned_varint(0); }

  /// Moves the encoded bytes out of the encoder.
  std::string finish() { return std::move(bytes_); }

 private:
  std::string bytes_;
};

}  // namespace tarry::sim::protocol
