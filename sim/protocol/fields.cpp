#include "sim/protocol/fields.hpp"

#include <limits>

namespace tarry::sim::protocol {

template <Field Width>
std::int64_t Fields::length(std::int64_t to_write) {
  constexpr std::int64_t longest = std::numeric_limits<Width>::max();
  if (in_ == nullptr) {
    if (to_write > longest) throw MalformedMessage{"a field is too long"};
    flexible_ ? out_->unsigned_varint(static_cast<std::uint64_t>(to_write + 1))
              : out_->write(static_cast<Width>(to_write));
    return to_write;
  }
  if (!flexible_) return std::max<std::int64_t>(in_->read<Width>(), null);
  const std::uint64_t size_plus_one = in_->unsigned_varint();
  if (size_plus_one > std::uint64_t{longest} + 1) throw MalformedMessage{"a field is too long"};
  return static_cast<std::int64_t>(size_plus_one) - 1;
}

std::int64_t Fields::array_length(std::int64_t to_write) {
  const std::int64_t count = length<std::int32_t>(to_write);
  if (in_ == nullptr || count == null) return count;
  elements_read_ += count;
  if (count > std::ssize(in_->rest()) || elements_read_ > max_elements)
    throw MalformedMessage{"an array has too many elements"};
  return count;
}

std::int64_t Fields::not_null(std::int64_t size) {
  if (size == null) throw MalformedMessage{"a field is null that may not be"};
  return size;
}

void Fields::contents(std::string& bytes, std::int64_t size) {
  if (in_ != nullptr) {
    bytes = in_->take(size);
  } else {
    out_->raw(bytes);
  }
}

void Fields::tags() {
  if (!flexible_) return;
  if (in_ == nullptr) {
    out_->unsigned_varint(0);
    return;
  }
  for (std::uint64_t count = in_->unsigned_varint(); count > 0; --count) {
    in_->unsigned_varint();  // The tag.
    in_->take(static_cast<std::int64_t>(std::min<std::uint64_t>(in_->unsigned_varint(), INT64_MAX)));
  }
}

void Fields::field(Milliseconds& length) {
  std::int32_t count = length.count();
  field(count);
  length = Milliseconds{count};
}

void Fields::field(Uuid& id) { always(id.high, id.low); }

void Fields::field(std::string& text) { contents(text, not_null(length<std::int16_t>(std::ssize(text)))); }

void Fields::field(NullableString& text) {
  const std::int64_t size = length<std::int16_t>(text ? std::ssize(*text) : null);
  if (size == null) {
    text.reset();
    return;
  }
  if (!text) text.emplace();
  contents(*text, size);
}

void Fields::field(Blob& blob) { contents(blob.bytes, length<std::int32_t>(std::ssize(blob.bytes))); }

}  // namespace tarry::sim::protocol
