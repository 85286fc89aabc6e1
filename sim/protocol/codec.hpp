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

template <typename T>
concept Field = std::integral<T> || std::is_enum_v<T>;

/// Reads Kafka's primitive types. The views that it returns point into its input.
class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : rest_{bytes} {}

  [[nodiscard]] std::string_view rest() const { return rest_; }

  /// A negative size is Kafka's null, and gives nothing.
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

  template <Field... T>
  void skip() {
    take((sizeof(T) + ...));
  }

  std::int32_t count() { return read<std::int32_t>(); }
  std::string_view string() { return take(read<std::int16_t>()); }
  std::string_view bytes() { return take(read<std::int32_t>()); }

  /// Walks the usual nesting of topics and partitions. `read_rest` consumes what follows each index.
  void each_partition(std::invocable<std::string_view, std::int32_t> auto read_rest) {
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

  std::int64_t varint() {
    const std::uint64_t zigzag = unsigned_varint();
    return static_cast<std::int64_t>((zigzag >> 1U) ^ -(zigzag & 1U));
  }

  // For the "flexible" versions.
  std::int64_t compact_count() {
    const std::uint64_t one_more = unsigned_varint();
    if (one_more > INT32_MAX) throw HarnessError{"a count on the simulated wire is too large"};
    return static_cast<std::int64_t>(one_more) - 1;
  }
  std::string_view compact_string() { return take(compact_count()); }
  void no_tags() {
    if (unsigned_varint() != 0)
      throw HarnessError{"a request has tagged fields, which the simulator does not read"};
  }

 private:
  std::string_view rest_;
};

class Encoder {
 public:
  Encoder() {
    constexpr std::size_t most_messages = 240;
    bytes_.reserve(most_messages);
  }

  template <Field T>
  Encoder& write(T value) {
    const std::uint64_t big_endian = htobe64(static_cast<std::uint64_t>(value) << (64 - (8 * sizeof(T))));
    bytes_.append(reinterpret_cast<const char*>(&big_endian), sizeof(T));
    return *this;
  }

  Encoder& raw(std::string_view bytes) {
    bytes_ += bytes;
    return *this;
  }

  Encoder& count(std::size_t size) { return write(static_cast<std::int32_t>(size)); }
  Encoder& string(std::string_view text) { return write(static_cast<std::int16_t>(text.size())).raw(text); }
  Encoder& null_string() { return write<std::int16_t>(-1); }
  Encoder& bytes(std::string_view bytes) { return count(bytes.size()).raw(bytes); }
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

  std::string finish() { return std::move(bytes_); }

 private:
  std::string bytes_;
};

}  // namespace tarry::sim::protocol
