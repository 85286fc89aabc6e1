#include "engine/core/checkpoint.hpp"

#include <algorithm>
#include <charconv>
#include <limits>
#include <optional>
#include <utility>

namespace tarry::core {
namespace {

// A length is written in base 32, low digit first. Its last digit comes from the first half of the alphabet.
constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
constexpr int digit_bits = 5;
constexpr std::size_t radix = 1U << digit_bits;
constexpr int max_length_bits = 60;

std::string prefix(Offset offset) { return "tarry/1 at=" + std::to_string(offset.value); }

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

/// Consumes the text up to the next separator, and that too.
std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

template <typename Number>
bool read_number(std::string_view text, Number& number) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc{} && end == text.end() && number >= 0;
}

bool read_layouts(std::string_view text, std::vector<Layout>& layouts) {
  while (!text.empty()) {
    const Layout previous = layouts.empty() ? Layout{{}, 0} : layouts.back();
    std::string_view pair = take_until(text, ',');
    Layout& layout = layouts.emplace_back();
    if (!read_number(take_until(pair, ':'), layout.from.value) || !read_number(pair, layout.partitions)) {
      return false;
    }
    if (layout.from < previous.from || layout.partitions <= previous.partitions) return false;
  }
  return true;
}

bool read_ranges(std::string_view text, Offset position, std::vector<OffsetRange>& ranges) {
  while (!text.empty()) {
    const std::optional<Offset> begin = advance(position, text);
    if (!begin) return false;
    const std::optional<Offset> end = advance(*begin, text);
    if (!end) return false;
    ranges.push_back({*begin, *end});
    position = *end;
  }
  return true;
}

}  // namespace

std::string encode_metadata(const Checkpoint& checkpoint) {
  if (checkpoint.finished.empty() && checkpoint.layouts.empty()) return {};
  std::string text = prefix(checkpoint.offset);
  for (const char* separator = " to="; const Layout& layout : checkpoint.layouts) {
    text += std::exchange(separator, ",") + std::to_string(layout.from.value) + ':' +
            std::to_string(layout.partitions);
  }
  if (!checkpoint.finished.empty()) text += " done=";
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
  const std::string expected = prefix(committed) + ' ';
  if (!metadata.starts_with(expected)) return {committed};
  metadata.remove_prefix(expected.size());

  Checkpoint checkpoint{committed};
  while (!metadata.empty()) {
    std::string_view value = take_until(metadata, ' ');
    const std::string_view name = take_until(value, '=');
    // Other fields are for later versions.
    if (name == "to" && !read_layouts(value, checkpoint.layouts)) return {committed};
    if (name == "done" &&
        (!checkpoint.finished.empty() || !read_ranges(value, committed, checkpoint.finished)))
      return {committed};
  }
  return checkpoint;
}

}  // namespace tarry::core
