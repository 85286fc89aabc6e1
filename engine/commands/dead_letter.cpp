#include "engine/commands/dead_letter.hpp"

#include <fmt/format.h>

#include <array>
#include <boost/endian/conversion.hpp>
#include <set>

#include "engine/base/command.hpp"

namespace tarry::commands {
namespace {

/// Spring's DeadLetterPublishingRecoverer uses the first prefix, as Tarry does. Its retry topics use the
/// second.
constexpr std::array<std::string_view, 2> origin_prefixes{"kafka_dlt-original-", "kafka_original-"};

template <typename Number>
std::optional<Number> big_endian_header(const Record& record, const std::string& name) {
  const std::string bytes = last_header(record, name).value_or("");
  std::array<unsigned char, sizeof(Number)> copy{};
  if (bytes.size() != copy.size()) return std::nullopt;
  std::ranges::copy(bytes, copy.begin());
  return boost::endian::endian_load<Number, sizeof(Number), boost::endian::order::big>(copy.data());
}

/// Removes the last header of each name that dead-lettering adds. Earlier ones were the record's own.
void remove_added_headers(Record& record, bool is_from_spring) {
  const auto was_added = [&](const std::string& name) {
    if (name.starts_with("kafka_dlt-")) return true;
    if (!is_from_spring) return name == "tarry-source" || name == "tarry-timestamp";
    return name.starts_with("kafka_original-") || name.starts_with("kafka_exception-") ||
           name.starts_with("kafka_key-exception-") || name.starts_with("retry_topic-");
  };
  std::set<std::string> removed;
  std::ranges::reverse(record.headers);
  std::erase_if(record.headers, [&](const Header& header) {
    return was_added(header.name) && removed.insert(header.name).second;
  });
  std::ranges::reverse(record.headers);
}

bool shares_dead_letter_topic(const Route& route, const Config& config, const Bytes& with_group) {
  return std::ranges::any_of(config.routes, [&](const Route& other) {
    return other.name != route.name && other.dead_letter == route.dead_letter &&
           with_group.value_or(other.group) == other.group;
  });
}

}  // namespace

std::optional<DeadLetter> read_dead_letter(Record record, PartitionId partition, const Route& route,
                                           const Config& config) {
  const Bytes group = last_header(record, "kafka_dlt-original-consumer-group");
  if (group && shares_dead_letter_topic(route, config, group)) return std::nullopt;
  DeadLetter letter{.id = fmt::format("{}/{}/{}@{}", route.dead_letter, static_cast<int>(partition),
                                      record.offset.value, timestamp_of(record).time_since_epoch().count()),
                    .written = record.timestamp.value_or(WallTime{}),
                    .source_partition = {},
                    .original = {}};
  bool names_origin = false;
  for (const std::string_view each : origin_prefixes) {
    const std::string prefix{each};
    const Bytes topic = last_header(record, prefix + "topic");
    names_origin = names_origin || topic;
    // A Spring service that reads the route's target may use the route's dead-letter topic too.
    if (!topic || (topic != route.from && topic != route.to)) continue;
    const auto source_partition = big_endian_header<std::int32_t>(record, prefix + "partition");
    const auto offset = big_endian_header<std::int64_t>(record, prefix + "offset");
    if (source_partition && offset) {
      letter.id = fmt::format("{}/{}/{}@{}", *topic, *source_partition, *offset,
                              big_endian_header<std::int64_t>(record, prefix + "timestamp").value_or(-1));
      if (topic == route.from) letter.source_partition = PartitionId{*source_partition};
    }
    letter.is_from_spring =
        group != route.group && !last_header(record, "tarry-source").value_or("").starts_with(*topic + '/');
    if (!letter.is_from_spring && group) {
      if (!is_or_was_group(route, *group)) return std::nullopt;
      letter.id += ' ' + *group;  // Each route on a source has its own letter of a record.
    }
    remove_added_headers(record, letter.is_from_spring);
    letter.original = std::move(record);
    return letter;
  }
  // Tarry leaves its headers out if they would make a dead letter too large.
  if (names_origin || shares_dead_letter_topic(route, config, std::nullopt)) return std::nullopt;
  letter.original = std::move(record);
  return letter;
}

}  // namespace tarry::commands
