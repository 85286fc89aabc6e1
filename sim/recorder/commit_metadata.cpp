#include "sim/recorder/commit_metadata.hpp"

#include <algorithm>

#include "sim/recorder/text_cursor.hpp"

namespace tarry::sim {
namespace {

constexpr std::int64_t latest_time_ms = std::int64_t{1} << 48;
constexpr std::int64_t largest_tag = (std::int64_t{1} << 30) - 1;
constexpr std::int64_t offsets_per_block = 6;
constexpr int longest_packed_number = 11;

constexpr auto require = TextCursor::require;

/// The value of the next character in URL-safe base64.
std::int64_t base64_value(TextCursor& text) {
  constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
  const std::size_t value = alphabet.find(text.character());
  require(value != std::string_view::npos);
  return static_cast<std::int64_t>(value);
}

/// A packed number is in base 32, lowest digit first. A character with a value of 32 or more is not its last.
std::int64_t packed_number(TextCursor& text, std::int64_t most = INT64_MAX) {
  std::int64_t number = 0;
  std::int64_t weight = 1;
  for (int length = 1;; ++length, weight *= 32) {
    require(length <= longest_packed_number);
    const std::int64_t value = base64_value(text);
    number += value % 32 * weight;
    if (value < 32) break;
  }
  require(number <= most);
  return number;
}

std::int64_t partition_count(TextCursor& text) {
  const std::int64_t count = text.decimal(INT32_MAX);
  require(count > 0);
  return count;
}

std::vector<OffsetSpan> decode_done(TextCursor& bitmap, std::int64_t committed) {
  std::vector<OffsetSpan> finished;
  std::int64_t next = committed - (committed % offsets_per_block);
  const auto advance = [&](std::int64_t count, bool is_finished) {
    require(count <= INT64_MAX - next);
    const std::int64_t begin = std::max(next, committed);  // The bits below the committed offset are ignored.
    next += count;
    if (!is_finished || next <= begin) return;
    require(begin != committed);
    if (finished.empty() || finished.back().end != begin) finished.push_back({.begin = begin});
    finished.back().end = next;
  };
  while (!bitmap.at_end()) {
    if (bitmap.skip(".")) {
      advance(packed_number(bitmap) * offsets_per_block, true);
      continue;
    }
    const std::int64_t bits = base64_value(bitmap);
    for (int bit = 0; bit < offsets_per_block; ++bit) advance(1, (bits >> bit) % 2 == 1);
  }
  return finished;
}

// The recorder has no use for the values of the other fields. They are still checked, because damage to any
// of them makes the next owner ignore `done` too.

void check_to(TextCursor& value) {
  std::int64_t last_offset = 0;
  std::int64_t last_count = 0;
  for (bool more = true; more; more = value.skip(",")) {
    const std::int64_t offset = value.decimal();
    value.expect(":");
    const std::int64_t count = partition_count(value);
    require(offset >= last_offset && count > last_count);
    last_offset = offset;
    last_count = count;
  }
}

void check_mark(TextCursor& value) {
  partition_count(value);
  for (int key_class = 0; key_class < 3; ++key_class) {
    value.expect(",");
    value.decimal();
    if (value.skip(":")) value.decimal(latest_time_ms);
  }
}

void check_keys(TextCursor& value) {
  const std::int64_t base_time = packed_number(value, latest_time_ms);
  while (!value.at_end()) {
    packed_number(value, largest_tag);
    packed_number(value, latest_time_ms - base_time);
  }
}

void check_store(TextCursor& value) {
  value.decimal(INT32_MAX);
  value.expect(":");
  packed_number(value);
}

void check_watch(TextCursor& value) {
  partition_count(value);
  value.expect(":");
  while (!value.at_end()) packed_number(value);
}

void check_failing(TextCursor& value) {
  const std::int64_t base_time = packed_number(value, latest_time_ms);
  while (!value.at_end()) {
    packed_number(value);                              // The distance from the previous offset.
    packed_number(value, latest_time_ms - base_time);  // The time of the first failure.
    packed_number(value);                              // The number of attempts.
  }
}

/// Throws TextCursor::Damaged if the metadata must be ignored.
std::vector<OffsetSpan> decode(std::int64_t committed, TextCursor metadata) {
  metadata.expect("tarry/1 at=");
  require(metadata.decimal() == committed);
  std::vector<OffsetSpan> finished;
  bool has_mark = false;
  while (!metadata.at_end()) {
    metadata.expect(" ");
    TextCursor field{metadata.until(' ')};
    if (field.skip("done=")) {
      finished = decode_done(field, committed);
    } else if (field.skip("to=")) {
      check_to(field);
    } else if (field.skip("in=")) {
      partition_count(field);
    } else if (field.skip("busy=")) {
      require(field.decimal() != 0);
    } else if (field.skip("mark=")) {
      check_mark(field);
      has_mark = true;
    } else if (field.skip("keys=")) {
      require(has_mark);
      check_keys(field);
    } else if (field.skip("store=")) {
      check_store(field);
    } else if (field.skip("watch=")) {
      check_watch(field);
    } else if (field.skip("failing=")) {
      check_failing(field);
    } else {
      continue;  // A reader ignores a field that it does not know.
    }
    require(field.at_end());
  }
  return finished;
}

}  // namespace

std::vector<OffsetSpan> decode_finished_offsets(std::int64_t committed, std::string_view metadata) {
  if (metadata.empty()) return {};  // The usual case, which should not cost an exception.
  try {
    return decode(committed, TextCursor{metadata});
  } catch (const TextCursor::Damaged&) {
    return {};
  }
}

}  // namespace tarry::sim
