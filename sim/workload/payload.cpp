#include "sim/workload/payload.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>

#include "sim/base/digest.hpp"
#include "sim/scenario/traffic_capture.hpp"

namespace tarry::sim {
namespace {

constexpr std::string_view id_header = "sim-id";
constexpr std::string_view source_header = "tarry-source";
constexpr std::string_view timestamp_header = "tarry-timestamp";

std::string random_bytes(std::size_t size, Random& random) {
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random.next());
  return bytes;
}

/// Bytes that do not compress, alone or beside those of other records. They come from a stream of their own,
/// so that a workload's size does not change its other random choices.
std::string filling(std::size_t size, props::RecordId id) {
  Random random{static_cast<Seed>(id), "filling"};
  std::string bytes(size, '\0');
  for (std::size_t done = 0; done < size; done += sizeof(std::uint64_t)) {
    const std::uint64_t word = random.next();
    std::memcpy(&bytes[done], &word, std::min(sizeof word, size - done));
  }
  return bytes;
}

/// May give the record a null, empty or binary key or value, and repeated, null, empty or binary headers.
/// Programs that forward records often get these wrong.
void make_odd(Record& record, Random& random) {
  using namespace std::string_literals;
  const std::array<Bytes, 4> keys{record.key, std::nullopt, "", "\0\xFF"s + record.key.value_or("")};
  record.key = keys.at(random.below(keys.size()));
  const std::array<Bytes, 4> values{record.value, std::nullopt, "",
                                    random_bytes(record.value.value_or("").size(), random)};
  record.value = values.at(random.below(values.size()));
  const std::array<Header, 5> headers{{{"twice", "1"},
                                       {"twice", "2"},
                                       {"null", std::nullopt},
                                       {"", ""},
                                       {"binary", random_bytes(8, random)}}};
  for (const Header& header : headers) {
    if (random.chance(0.5)) record.headers.push_back(header);
  }
}

std::optional<props::RecordId> parse_id(std::string_view text) {
  if (!text.starts_with('#')) return std::nullopt;
  std::uint64_t id = 0;
  const auto [end, error] = std::from_chars(text.begin() + 1, text.end(), id);
  if (error != std::errc{} || end == text.end() || *end != ';') return std::nullopt;
  return props::RecordId{id};
}

/// Null hashes differently from empty.
Digest& add(Digest& digest, const Bytes& bytes) {
  return bytes ? digest.add(*bytes) : digest.add(UINT64_MAX);
}

}  // namespace

Record make_record(const Workload& workload, std::int64_t index, props::RecordId id, Random& random) {
  const std::string id_text = fmt::format("#{};", static_cast<std::uint64_t>(id));
  if (workload.capture) {
    Record record = workload.capture->entries.at(static_cast<std::size_t>(index)).record;
    record.headers.push_back({std::string{id_header}, id_text});
    return record;
  }
  const std::int64_t key = random.chance(workload.hot) ? 0 : index % workload.keys;
  const auto size = static_cast<std::size_t>(workload.size);
  Record record{
      .key = fmt::format("key-{}", key),
      .value = workload.compressible ? std::string(size, '.') : filling(size, id),
  };
  if (random.chance(workload.odd)) make_odd(record, random);
  if (record.value && record.value->size() >= id_text.size()) {
    std::ranges::copy(id_text, record.value->begin());
  } else {
    record.headers.push_back({std::string{id_header}, id_text});
  }
  return record;
}

std::optional<props::RecordId> id_of(const Record& record) {
  if (const Bytes header = last_header(record, id_header)) return parse_id(*header);
  return record.value ? parse_id(*record.value) : std::nullopt;
}

props::Fingerprint fingerprint_of(const Record& record) {
  Digest key;
  Digest value;
  Digest headers;
  for (const Header& header : record.headers) {
    if (header.name != source_header && header.name != timestamp_header &&
        !header.name.starts_with("kafka_dlt-")) {
      add(headers.add(header.name), header.value);
    }
  }
  return {add(key, record.key).value(), add(value, record.value).value(), headers.value()};
}

}  // namespace tarry::sim
