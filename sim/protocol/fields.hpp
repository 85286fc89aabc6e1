#pragma once

#include <chrono>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/protocol/api.hpp"
#include "sim/protocol/codec.hpp"

namespace tarry::sim::protocol {

// The types of a message's fields, beside numbers, strings, arrays and structs.

using NullableString = std::optional<std::string>;
using Milliseconds = std::chrono::duration<std::int32_t, std::milli>;

/// Bytes that the protocol does not look into. Null is read as empty.
struct Blob {
  std::string bytes{};

  bool operator==(const Blob&) const = default;
};

struct Uuid {
  std::uint64_t high = 0;
  std::uint64_t low = 0;

  auto operator<=>(const Uuid&) const = default;
};

/// Reads or writes a message's fields, in one version.
///
/// Each message has a method `fields`, which is its table: it names the fields in order, each with the
/// versions that have it. The same table serves both directions, for every version. A field that a version
/// lacks keeps its default. A temporary in the table is a field that is written as given, and ignored when
/// read.
///
/// Tagged fields are skipped when read, and none is written. Reading throws MalformedMessage.
class Fields {
 public:
  Fields(Decoder& in, Version version, bool flexible) : in_{&in}, version_{version}, flexible_{flexible} {}
  Fields(Encoder& out, Version version, bool flexible) : out_{&out}, version_{version}, flexible_{flexible} {}

  [[nodiscard]] Version version() const { return version_; }

  Fields& always(auto&&... values) {
    (field(values), ...);
    return *this;
  }
  Fields& since(Version first, auto&&... values) { return version_ >= first ? always(values...) : *this; }
  Fields& before(Version end, auto&&... values) { return version_ < end ? always(values...) : *this; }
  /// Both versions are included.
  Fields& between(Version first, Version last, auto&&... values) {
    return version_ <= last ? since(first, values...) : *this;
  }
  /// The list of tagged fields that ends each struct in a flexible version.
  void tags();

 private:
  /// Keeps a short message from unfolding into a great many empty structs.
  static constexpr std::int64_t max_elements = 1'000'000;
  static constexpr std::int64_t null = -1;

  template <Field T>
  void field(T& number) {
    if (in_ != nullptr) {
      number = in_->read<T>();
    } else {
      out_->write(number);
    }
  }

  void field(Milliseconds& length);
  void field(Uuid& id);
  void field(std::string& text);
  void field(NullableString& text);
  void field(Blob& blob);

  template <typename T>
    requires requires(T value, Fields& table) { value.fields(table); }
  void field(T& value) {
    value.fields(*this);
    tags();
  }

  template <typename T>
  void field(std::optional<T>& value) {
    std::int8_t presence = value ? 1 : null;
    field(presence);
    if (presence < 0) return;
    if (!value) value = T{};
    field(*value);
  }

  template <typename T>
  void field(std::vector<T>& array) {
    elements(array, not_null(array_length(std::ssize(array))));
  }

  template <typename T>
  void field(std::optional<std::vector<T>>& array) {
    const std::int64_t count = array_length(array ? std::ssize(*array) : null);
    if (count == null) {
      array.reset();
      return;
    }
    if (!array) array.emplace();
    elements(*array, count);
  }

  template <typename T>
  void elements(std::vector<T>& array, std::int64_t count) {
    array.resize(static_cast<std::size_t>(count));
    for (T& element : array) field(element);
  }

  /// Writes the length and returns it, or reads one. `Width` is its type in versions that are not flexible.
  template <Field Width>
  std::int64_t length(std::int64_t to_write);
  std::int64_t array_length(std::int64_t to_write);
  void contents(std::string& bytes, std::int64_t size);
  static std::int64_t not_null(std::int64_t size);

  Decoder* in_ = nullptr;
  Encoder* out_ = nullptr;
  Version version_;
  bool flexible_;
  std::int64_t elements_read_ = 0;
};

}  // namespace tarry::sim::protocol
