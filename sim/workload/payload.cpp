#include "sim/workload/payload.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>

#include "sim/base/digest.hpp"
#include "sim/scenario/limits.hpp"
#include "sim/scenario/traffic_capture.hpp"

namespace tarry::sim {
namespace {

constexpr std::string_view id_header = "sim-id";
constexpr std::string_view token_prefix = "tarry";
/// Enough for every record. The fixed length keeps a token apart from any digits that follow it.
constexpr std::size_t token_digits = 7;
static_assert(limits::records <= 10'000'000);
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

std::string text_filling(const Workload& workload, std::size_t size, props::RecordId id) {
  constexpr std::string_view alphabet = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
  std::string text = workload.compressible ? std::string(size, '\0') : filling(size, id);
  for (char& each : text) each = alphabet[static_cast<unsigned char>(each) % alphabet.size()];
  return text;
}

std::string expand(const std::string& pattern, props::RecordId id, const std::string& key) {
  const std::string token =
      fmt::format("{}{:0{}}", token_prefix, static_cast<std::uint64_t>(id), token_digits);
  return absl::StrReplaceAll(pattern, {{"{id}", token}, {"{key}", key}});
}

/// A JSON object gets its filling as one more member, so that it stays valid.
std::string fill_text(std::string text, std::size_t size, const Workload& workload, props::RecordId id) {
  const std::size_t missing = size - std::min(size, text.size());
  const absl::string_view trimmed = absl::StripAsciiWhitespace(text);
  if (!absl::StartsWith(trimmed, "{") || !absl::EndsWith(trimmed, "}"))
    return text + text_filling(workload, missing, id);
  const std::string member = text.find(':') == std::string::npos ? R"("filling":")" : R"(,"filling":")";
  return text.insert(text.rfind('}'),
                     missing <= member.size()
                         ? std::string(missing, ' ')
                         : member + text_filling(workload, missing - member.size() - 1, id) + '"');
}

/// A service may change the case of what it passes on.
void add_tokens(const Bytes& bytes, std::vector<props::RecordId>& ids) {
  const std::string text = absl::AsciiStrToLower(bytes.value_or(""));
  for (std::size_t at = 0; (at = text.find(token_prefix, at)) != std::string::npos;) {
    at += token_prefix.size();
    const std::string_view digits = std::string_view{text}.substr(at, token_digits);
    std::uint64_t number = 0;
    if (digits.size() == token_digits &&
        std::from_chars(digits.begin(), digits.end(), number).ptr == digits.end() &&
        std::ranges::count(ids, props::RecordId{number}) == 0)
      ids.push_back(props::RecordId{number});
  }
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

std::string id_mark(props::RecordId id) { return fmt::format("#{};", static_cast<std::uint64_t>(id)); }

Record make_record(const Workload& workload, std::int64_t index, props::RecordId id, Random& random,
                   Content content) {
  const std::string id_text = id_mark(id);
  if (workload.capture) {
    Record record = workload.capture->entries.at(static_cast<std::size_t>(index)).record;
    record.headers.push_back({std::string{id_header}, id_text});
    return record;
  }
  const std::string key = fmt::format("key-{}", random.chance(workload.hot) ? 0 : index % workload.keys);
  auto size = static_cast<std::size_t>(workload.size);
  if (workload.min_size) size -= random.below(size - static_cast<std::size_t>(*workload.min_size) + 1);
  const bool is_text = workload.value || content == Content::text;
  Record record{.key = key};
  if (is_text) {
    record.value = fill_text(expand(workload.value.value_or("{id}"), id, key), size, workload, id);
  } else {
    record.value = workload.compressible ? std::string(size, '.') : filling(size, id);
  }
  for (const auto& [name, value] : workload.headers) record.headers.push_back({name, expand(value, id, key)});
  if (random.chance(workload.odd)) make_odd(record, random);
  if (!is_text && record.value && record.value->size() >= id_text.size()) {
    std::ranges::copy(id_text, record.value->begin());
  } else if (!is_text || id_of(record) != id) {
    record.headers.push_back({std::string{id_header}, id_text});
  }
  return record;
}

std::vector<props::RecordId> ids_in(const Record& record) {
  const Bytes header = last_header(record, id_header);
  if (const Bytes& marked = header ? header : record.value) {
    if (const std::optional<props::RecordId> id = parse_id(*marked)) return {*id};
  }
  std::vector<props::RecordId> ids;
  add_tokens(record.value, ids);
  add_tokens(record.key, ids);
  for (const Header& each : record.headers) add_tokens(each.value, ids);
  return ids;
}

std::optional<props::RecordId> id_of(const Record& record) {
  const std::vector<props::RecordId> ids = ids_in(record);
  return ids.empty() ? std::nullopt : std::optional{ids.front()};
}

const Workload* workload_of(props::RecordId id, const Scenario& scenario) {
  auto index = static_cast<std::int64_t>(id);
  for (const Workload& workload : scenario.workloads) {
    if (index < workload.records) return &workload;
    index -= workload.records;
  }
  return nullptr;
}

props::Fingerprint fingerprint_of(const Record& record) {
  Digest key;
  Digest value;
  Digest headers;
  for (const Header& header : record.headers) {
    if (header.name != source_header && header.name != timestamp_header && header.name != "tarry-redrive" &&
        !header.name.starts_with("kafka_dlt-")) {
      add(headers.add(header.name), header.value);
    }
  }
  return {add(key, record.key).value(), add(value, record.value).value(), headers.value()};
}

}  // namespace tarry::sim
