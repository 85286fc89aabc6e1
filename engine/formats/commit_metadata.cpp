#include "engine/formats/commit_metadata.hpp"

#include <algorithm>
#include <limits>
#include <ranges>
#include <utility>

#include "engine/base/text.hpp"

namespace tarry::formats {
namespace {

using std::chrono::milliseconds;

constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
constexpr unsigned radix = 32;
constexpr unsigned whole_block = (1U << offsets_per_block) - 1;
// In the bitmap, a run of wholly finished blocks is written as this marker and the number of blocks.
constexpr char run_marker = '.';
constexpr std::int64_t min_run_blocks = 3;
constexpr std::int64_t max_time_ms = std::int64_t{1} << 48;
constexpr std::int64_t max_packed_number = std::numeric_limits<std::int64_t>::max() / 8;

std::string prefix(Offset offset) { return "tarry/1 at=" + std::to_string(offset.value); }
std::int64_t in_ms(WallTime time) {
  return std::max<std::int64_t>(0, std::chrono::ceil<milliseconds>(time.time_since_epoch()).count());
}

/// Writes a packed number: base 32, lowest digit first. The last digit comes from the first half of the
/// alphabet and the others from the second half, so packed numbers need no separator.
std::string packed(std::int64_t number) {
  std::string text;
  auto rest = static_cast<std::uint64_t>(number);
  for (; rest >= radix; rest /= radix) text += alphabet[radix + (rest % radix)];
  return text + alphabet[rest];
}

/// Writes the bitmap of finished offsets, starting with the block that holds the committed offset.
class BitmapWriter {
 public:
  explicit BitmapWriter(Offset committed)
      : position_{committed.value / offsets_per_block * offsets_per_block} {
    add_finished({{position_}, committed});
  }

  /// Call it with ascending ranges.
  void add_finished(OffsetRange range) {
    while (position_ < range.begin.value && text_.size() < MetadataLimit::kafka_default) put(0);
    while (position_ < range.end.value && text_.size() < MetadataLimit::kafka_default) {
      const std::int64_t blocks =
          position_ % offsets_per_block == 0 ? (range.end.value - position_) / offsets_per_block : 0;
      if (blocks < min_run_blocks) {
        put(1);
      } else {
        text_ += run_marker + packed(blocks);
        position_ += blocks * offsets_per_block;
      }
    }
  }

  /// Returns the bitmap, cut to `room` characters but never inside a run's number. Offsets that are cut off
  /// count as unfinished, which can cause repeats but no loss.
  std::string text(std::size_t room) && {
    while (position_ % offsets_per_block != 0) put(0);
    if (text_.size() <= room) return std::move(text_);
    const std::size_t last_run = text_.rfind(run_marker, room);
    return text_.substr(
        0, last_run != std::string::npos && room - last_run <= packed(max_packed_number).size() ? last_run
                                                                                                : room);
  }

 private:
  void put(unsigned bit) {
    bits_ |= bit << static_cast<unsigned>(position_ % offsets_per_block);
    if (++position_ % offsets_per_block == 0) text_ += alphabet[std::exchange(bits_, 0)];
  }

  std::int64_t position_;
  unsigned bits_ = 0;
  std::string text_;
};

std::string expansion_fields(const ExpansionProgress& progress) {
  std::string text = " mark=" + std::to_string(progress.partitions);
  for (const auto& [finished_below, acknowledged_after] : progress.key_classes) {
    text += ',' + std::to_string(finished_below.value) +
            (acknowledged_after ? ':' + std::to_string(in_ms(*acknowledged_after)) : "");
  }
  if (progress.candidates) text += " by=" + std::to_string(*progress.candidates);
  if (progress.unfinished_keys.empty()) return text;
  const std::int64_t earliest = in_ms(std::ranges::min(progress.unfinished_keys | std::views::values));
  text += " keys=" + packed(earliest);
  for (const auto& [tag, time] : progress.unfinished_keys) {
    text += packed(static_cast<std::int64_t>(tag)) + packed(in_ms(time) - earliest);
  }
  return text;
}

std::string scan_offsets_field(const ScanOffsets& scan_offsets, MetadataLimit limit) {
  std::string text = " watch=" + std::to_string(scan_offsets.settled_count) + ':';
  for (const Offset position : scan_offsets.positions) {
    if (std::ssize(text) >= limit.finished_characters()) break;
    text += packed(position.value);
  }
  return text;
}

std::string read_times_field(const Checkpoint& checkpoint) {
  std::string text = " read=";
  Offset end = checkpoint.offset;
  std::int64_t time_ms = 0;
  for (const ReadTime& each : checkpoint.read_times) {
    text += packed(each.end - std::exchange(end, each.end));
    text += packed(in_ms(each.time) - std::exchange(time_ms, in_ms(each.time)));
  }
  return text;
}

std::string packed(const CommandPosition& position) {
  return packed(position.offset.value) + packed(in_ms(position.timestamp));
}

std::string commands_field(const CommandProgress& progress) {
  return " cmd=" + packed(progress.applied) +
         (progress.last_pending ? packed(progress.applied.offset - *progress.last_pending) : "");
}

std::string failing_field(const Checkpoint& checkpoint, std::size_t room) {
  const auto since = [](const auto& record) { return in_ms(record.second.since); };
  const std::int64_t earliest = std::ranges::min(checkpoint.failing | std::views::transform(since));
  std::string text = " failing=" + packed(earliest);
  Offset position = lowest_unfinished(checkpoint);
  for (const auto& [offset, failures] : checkpoint.failing) {
    const std::string entry = packed(offset - std::exchange(position, offset)) +
                              packed(in_ms(failures.since) - earliest) + packed(failures.count);
    if (text.size() + entry.size() > room) break;
    text += entry;
  }
  return text.size() <= room ? text : "";
}

/// Reads values from the front of a text. On anything unexpected it sets the `damaged` flag, discards the
/// rest of the text, and returns zeros from then on. So callers need to check the flag only once, at the end.
class Scanner {
 public:
  Scanner(std::string_view text, bool& damaged) : rest_{text}, damaged_{&damaged} {}

  [[nodiscard]] bool empty() const { return rest_.empty(); }

  std::string_view until(char separator) {
    const std::string_view part = rest_.substr(0, rest_.find(separator));
    rest_.remove_prefix(std::min(part.size() + 1, rest_.size()));
    return part;
  }

  Scanner part(char separator) { return {until(separator), *damaged_}; }

  template <typename Number = std::int64_t>
  Number decimal(char separator = ':') {
    const Number number = parse_number<Number>(until(separator)).value_or(-1);
    return require(number >= 0) ? number : 0;
  }

  bool skip(char sign) {
    const bool found = rest_.starts_with(sign);
    rest_.remove_prefix(found ? 1 : 0);
    return found;
  }

  unsigned digit() {
    const std::size_t value = rest_.empty() ? std::string_view::npos : alphabet.find(rest_.front());
    if (!require(value != std::string_view::npos)) return 0;
    rest_.remove_prefix(1);
    return static_cast<unsigned>(value);
  }

  std::int64_t packed() {
    std::int64_t number = 0;
    for (std::int64_t weight = 1; require(weight <= max_packed_number / radix); weight *= radix) {
      const unsigned next = digit();
      number += (next % radix) * weight;
      if (next < radix) return number;
    }
    return 0;
  }

  WallTime time(std::int64_t ms) { return WallTime{milliseconds{require(ms <= max_time_ms) ? ms : 0}}; }
  Offset checked_add(Offset offset, std::int64_t count) {
    return require(offset.value <= std::numeric_limits<std::int64_t>::max() - count) ? offset + count
                                                                                     : offset;
  }

  bool require(bool condition) {
    if (condition) return true;
    *damaged_ = true;
    rest_ = {};
    return false;
  }

 private:
  std::string_view rest_;
  bool* damaged_;
};

void read_target_counts(Scanner in, std::vector<CountFromOffset>& target_counts) {
  while (!in.empty()) {
    const CountFromOffset previous = target_counts.empty() ? CountFromOffset{{}, 0} : target_counts.back();
    target_counts.push_back({{in.decimal()}, in.decimal<std::int32_t>(',')});
    in.require(target_counts.back().from >= previous.from &&
               target_counts.back().partitions > previous.partitions);
  }
}

void read_finished(Scanner in, Checkpoint& checkpoint) {
  std::vector<OffsetRange>& ranges = checkpoint.finished;
  in.require(ranges.empty());
  Offset position{checkpoint.offset.value / offsets_per_block * offsets_per_block};
  const auto advance = [&](std::int64_t count, bool finished) {
    const Offset begin = std::exchange(position, in.checked_add(position, count));
    if (!finished || position <= checkpoint.offset || !in.require(begin > checkpoint.offset && count > 0))
      return;
    if (ranges.empty() || ranges.back().end != begin) ranges.push_back({begin, begin});
    ranges.back().end = position;
  };
  while (!in.empty()) {
    if (in.skip(run_marker)) {
      advance(in.packed() * offsets_per_block, true);
      continue;
    }
    const unsigned bits = in.digit();
    for (unsigned bit = 1; bit <= whole_block; bit <<= 1U) advance(1, (bits & bit) != 0);
  }
}

void read_expansion_progress(Scanner in, ExpansionProgress& progress) {
  progress.partitions = in.decimal<std::int32_t>(',');
  for (KeyClassProgress& key_class : progress.key_classes) {
    Scanner part = in.part(',');
    key_class.finished_below = {part.decimal()};
    if (!part.empty()) key_class.rest_acknowledged_after = part.time(part.decimal());
  }
}

void read_candidates(Scanner in, std::optional<ExpansionProgress>& progress) {
  in.require(progress.has_value());
  if (progress) progress->candidates = static_cast<PartitionerSet>(in.decimal<std::int32_t>());
}

void read_unfinished_keys(Scanner in, std::optional<ExpansionProgress>& progress) {
  in.require(progress.has_value());
  for (const std::int64_t earliest = in.packed(); progress && !in.empty();) {
    const auto tag = static_cast<KeyTag>(in.packed());
    progress->unfinished_keys[tag] = in.time(earliest + in.packed());
  }
}

void read_scan_offsets(Scanner in, ScanOffsets& scan_offsets) {
  scan_offsets.settled_count = in.decimal<std::int32_t>();
  while (!in.empty()) scan_offsets.positions.push_back({in.packed()});
}

void read_read_times(Scanner in, Checkpoint& checkpoint) {
  for (ReadTime last{checkpoint.offset, {}}; !in.empty(); checkpoint.read_times.push_back(last))
    last = {in.checked_add(last.end, in.packed()), in.time(in_ms(last.time) + in.packed())};
}

CommandPosition read_command_position(Scanner& in) {
  return {{in.packed()}, std::chrono::floor<milliseconds>(in.time(in.packed()))};
}

void read_commands(Scanner in, CommandProgress& progress) {
  progress.applied = read_command_position(in);
  if (!in.empty()) progress.last_pending = progress.applied.offset + -in.packed();
}

void read_failing(Scanner in, Checkpoint& checkpoint) {
  Offset position = lowest_unfinished(checkpoint);
  for (const std::int64_t earliest = in.packed(); !in.empty();) {
    position = in.checked_add(position, in.packed());
    checkpoint.failing[position] = {in.time(earliest + in.packed()), in.packed()};
  }
}

/// Unknown fields are ignored, so that later versions can add some.
void read_field(Scanner field, Checkpoint& checkpoint) {
  const std::string_view name = field.until('=');
  if (name == "to") read_target_counts(field, checkpoint.target_counts);
  if (name == "topic") checkpoint.source = TopicTag{field.packed()};
  if (name == "epoch") checkpoint.leader_epoch = LeaderEpoch{field.decimal<std::int32_t>()};
  if (name == "in") checkpoint.settled_count = field.decimal<std::int32_t>();
  if (name == "busy") checkpoint.drain_heartbeat = field.decimal<std::int64_t>();
  if (name == "mark") read_expansion_progress(field, checkpoint.expansion.emplace());
  if (name == "by") read_candidates(field, checkpoint.expansion);
  if (name == "keys") read_unfinished_keys(field, checkpoint.expansion);
  if (name == "store")
    checkpoint.store_partition = StorePartition{field.decimal<std::int32_t>(), field.packed()};
  if (name == "watch") read_scan_offsets(field, checkpoint.scan_offsets.emplace());
  if (name == "skip")
    checkpoint.skipped_schedules = SkippedSchedules{{field.decimal()}, field.time(field.decimal())};
  if (name == "cmd") read_commands(field, checkpoint.commands.emplace());
  if (name == "did") checkpoint.effective_command = read_command_position(field);
  if (name == "wait") checkpoint.unanswered = UnansweredSend{{field.packed()}, field.time(field.packed())};
  if (name == "read") read_read_times(field, checkpoint);
  if (name == "done") read_finished(field, checkpoint);
  if (name == "failing") read_failing(field, checkpoint);
}

}  // namespace

std::int64_t cost_of_finished_blocks(std::int64_t blocks) {
  return blocks < min_run_blocks ? blocks : 1 + std::ssize(packed(blocks));
}

std::string encode_metadata(const Checkpoint& checkpoint, MetadataLimit limit) {
  if (checkpoint == Checkpoint{checkpoint.offset}) return {};
  std::string text = prefix(checkpoint.offset);
  const auto room = [&] { return limit.bytes - std::min(limit.bytes, text.size()); };
  for (const char* separator = " to="; const CountFromOffset& count : checkpoint.target_counts) {
    text += std::exchange(separator, ",") + std::to_string(count.from.value) + ':' +
            std::to_string(count.partitions);
  }
  if (checkpoint.source) text += " topic=" + packed(static_cast<std::int64_t>(*checkpoint.source));
  if (checkpoint.leader_epoch)
    text += " epoch=" + std::to_string(static_cast<std::int32_t>(*checkpoint.leader_epoch));
  if (checkpoint.settled_count != 0) text += " in=" + std::to_string(checkpoint.settled_count);
  if (checkpoint.drain_heartbeat != 0) text += " busy=" + std::to_string(checkpoint.drain_heartbeat);
  if (checkpoint.commands) text += commands_field(*checkpoint.commands);
  if (checkpoint.effective_command) text += " did=" + packed(*checkpoint.effective_command);
  if (const auto& send = checkpoint.unanswered)
    text += " wait=" + packed(send->offset.value) + packed(in_ms(send->since));
  if (checkpoint.expansion) text += expansion_fields(*checkpoint.expansion);
  if (const auto& store_partition = checkpoint.store_partition)
    text += " store=" + std::to_string(store_partition->partition) + ':' + packed(store_partition->serial);
  if (checkpoint.scan_offsets) text += scan_offsets_field(*checkpoint.scan_offsets, limit);
  if (const auto& skipped = checkpoint.skipped_schedules)
    text += " skip=" + std::to_string(skipped->end.value) + ':' + std::to_string(in_ms(skipped->due_before));
  if (!checkpoint.read_times.empty()) text += read_times_field(checkpoint);
  if (!checkpoint.finished.empty()) {
    BitmapWriter bitmap{checkpoint.offset};
    for (const OffsetRange& range : checkpoint.finished) bitmap.add_finished(range);
    text += " done=";
    text += std::move(bitmap).text(room());
  }
  if (!checkpoint.failing.empty()) text += failing_field(checkpoint, room());
  return text;
}

Checkpoint decode_checkpoint(Offset committed, std::string_view metadata) {
  const std::string expected = prefix(committed) + ' ';
  if (!metadata.starts_with(expected)) return {committed};
  Checkpoint checkpoint{committed};
  bool damaged = false;
  for (Scanner fields{metadata.substr(expected.size()), damaged}; !fields.empty();)
    read_field(fields.part(' '), checkpoint);
  return damaged ? Checkpoint{committed} : checkpoint;
}

}  // namespace tarry::formats
