#include "engine/core/checkpoint.hpp"

#include <limits>
#include <optional>

namespace tarry::core {
namespace {

// A length is written in base 32, low digit first. Its last digit comes from the first half of the alphabet.
constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
constexpr int digit_bits = 5;
constexpr std::size_t radix = 1U << digit_bits;
constexpr int max_length_bits = 60;

std::string prefix(Offset offset) { return "tarry/1 at=" + std::to_string(offset.value) + " done="; }

void append_length(std::string& text, std::int64_t length) {
  auto rest = static_cast<std::uint64_t>(length);
  for (; rest >= radix; rest /= radix) text += alphabet[radix + (rest % radix)];
  text += alphabet[rest];
}

/// Consumes one length, and returns the offset that far beyond `from`.
std::optional<Offset> advance(Offset from, std::string_view& text) {
  std::int64_t length = 0;
  for (int shift = 0; shift < max_length_bits && !text.empty(); shift += digit_bits) {
    const std::size_t digit = alphabet.find(text.front());
    if (digit == std::string_view::npos) break;
    text.remove_prefix(1);
    length |= static_cast<std::int64_t>(digit % radix) << shift;
    if (digit >= radix) continue;
    if (length == 0 || from.value > std::numeric_limits<std::int64_t>::max() - length) break;
    return from + length;
  }
  return std::nullopt;
}

}  // namespace

std::string encode_metadata(const Checkpoint& checkpoint) {
  if (checkpoint.finished.empty()) return {};
  std::string text = prefix(checkpoint.offset);
  Offset position = checkpoint.offset;
  for (const OffsetRange& range : checkpoint.finished) {
    const std::size_t fitting = text.size();
    append_length(text, range.begin - position);
    append_length(text, range.end - range.begin);
    if (text.size() > max_metadata_bytes) return text.substr(0, fitting);
    position = range.end;
  }
  return text;
}

Checkpoint decode_checkpoint(Offset committed, std::string_view metadata) {
  const std::string expected = prefix(committed);
  if (!metadata.starts_with(expected)) return {committed};
  metadata.remove_prefix(expected.size());
  metadata = metadata.substr(0, metadata.find(' '));  // Later fields are for later versions.

  Checkpoint checkpoint{committed};
  for (Offset position = committed; !metadata.empty();) {
    const std::optional<Offset> begin = advance(position, metadata);
    if (!begin) return {committed};
    const std::optional<Offset> end = advance(*begin, metadata);
    if (!end) return {committed};
    checkpoint.finished.push_back({*begin, *end});
    position = *end;
  }
  return checkpoint;
}

}  // namespace tarry::core
