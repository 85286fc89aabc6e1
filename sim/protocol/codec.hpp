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

/// Thrown for bytes that are not what Kafka's protocol allows.
class MalformedMessage : public HarnessError {
 public:
  using HarnessError::HarnessError;
};

/// A fixed-width number. On the wire it is big-endian.
template <typename T>
concept Field = std::integral<T> || std::is_enum_v<T>;

/// Reads the primitive types of Kafka's protocol from the front of a buffer. The views that it returns point
/// into that buffer. Every read throws MalformedMessage if the input is too short or malformed.
class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : rest_{bytes} {}

  /// The bytes that have not been read yet.
  [[nodiscard]] std::string_view rest() const { return rest_; }

  /// Reads `size` bytes. A negative size is Kafka's null, and gives an empty view.
  std::string_view take(std::int64_t size) {
    if (size > std::ssize(rest_)) throw MalformedMessage{"a Kafka message is cut short"};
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

  std::uint64_t unsigned_varint() {
    std::uint64_t number = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const auto byte = read<std::uint8_t>();
      number |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80U) return number;
    }
    throw MalformedMessage{"a varint is too long"};
  }

  /// Reads a signed, zigzag-encoded varint, as records use.
  std::int64_t varint() {
    const std::uint64_t zigzag = unsigned_varint();
    return static_cast<std::int64_t>((zigzag >> 1U) ^ -(zigzag & 1U));
  }

 private:
  std::string_view rest_;
};

/// Writes the primitive types of Kafka's protocol. Each method mirrors the Decoder's of the same name, and
/// calls can be chained.
class Encoder {
 public:
  Encoder() : bytes_(typical_message_bytes, '\0') {}
  /// Goes on from bytes that are encoded already.
  explicit Encoder(std::string bytes) : bytes_{std::move(bytes)}, size_{bytes_.size()} {}

  template <Field T>
  Encoder& write(T value) {
    const std::uint64_t big_endian = to_big_endian(value);
    std::memcpy(extend(sizeof(T)), &big_endian, sizeof(T));
    return *this;
  }

  /// Appends bytes with no length before them.
  Encoder& raw(std::string_view bytes) {
    bytes.copy(extend(bytes.size()), bytes.size());
    return *this;
  }

  Encoder& count(std::size_t size) { return write(static_cast<std::int32_t>(size)); }
  Encoder& string(std::string_view text) { return write(static_cast<std::int16_t>(text.size())).raw(text); }
  Encoder& bytes(std::string_view bytes) { return count(bytes.size()).raw(bytes); }

  Encoder& unsigned_varint(std::uint64_t number) {
    for (; number >= 0x80U; number >>= 7U) write(static_cast<std::uint8_t>(number | 0x80U));
    return write(static_cast<std::uint8_t>(number));
  }
  Encoder& varint(std::int64_t number) {
    return unsigned_varint((static_cast<std::uint64_t>(number) << 1U) ^
                           static_cast<std::uint64_t>(number >> 63));
  }

  /// Replaces the field that was written at `position`.
  template <Field T>
  Encoder& overwrite(std::size_t position, T value) {
    const std::uint64_t big_endian = to_big_endian(value);
    std::memcpy(&bytes_.at(position), &big_endian, sizeof(T));
    return *this;
  }

  [[nodiscard]] std::string_view written() const { return {bytes_.data(), size_}; }
  /// Moves the encoded bytes out of the encoder.
  std::string finish() {
    bytes_.resize(std::exchange(size_, 0));
    return std::move(bytes_);
  }

 private:
  static constexpr std::size_t typical_message_bytes = 480;

  /// Returns where the next `size` bytes go. Appending to the string instead would cost a call for each
  /// field.
  char* extend(std::size_t size) {
    if (bytes_.size() - size_ < size) bytes_.resize(size_ + size + typical_message_bytes);
    return bytes_.data() + std::exchange(size_, size_ + size);
  }

  template <Field T>
  static std::uint64_t to_big_endian(T value) {
    return htobe64(static_cast<std::uint64_t>(value) << (64 - (8 * sizeof(T))));
  }

  std::string bytes_;
  std::size_t size_ = 0;  ///< How many of them have been written.
};

}  // namespace tarry::sim::protocol
