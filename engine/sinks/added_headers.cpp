#include "engine/sinks/added_headers.hpp"

#include <fmt/compile.h>

#include <array>
#include <bit>
#include <boost/endian/conversion.hpp>
#include <boost/locale/utf.hpp>
#include <concepts>
#include <map>

namespace tarry::sinks {
namespace {

// The reason is kept short, so that a record near the size limit still fits in the dead-letter topic.
constexpr std::size_t max_reason_bytes = 512;

template <std::integral Number>
std::string big_endian(Number number) {
  const auto bytes = std::bit_cast<std::array<char, sizeof number>>(boost::endian::native_to_big(number));
  return {bytes.begin(), bytes.end()};
}

/// Cuts the reason between two UTF-8 characters.
std::string truncated(const std::string& reason) {
  if (reason.size() <= max_reason_bytes) return reason;
  std::size_t size = max_reason_bytes;
  while (size > 0 && boost::locale::utf::utf_traits<char>::is_trail(reason[size])) --size;
  return reason.substr(0, size);
}

void write_record_id(fmt::memory_buffer& text, const std::string& topic, const SendId& send_id) {
  fmt::format_to(fmt::appender{text}, FMT_COMPILE("{}/{}/{}"), topic,
                 static_cast<std::int32_t>(send_id.partition), send_id.offset.value);
}

}  // namespace

std::string record_id(const std::string& topic, const SendId& send_id) {
  fmt::memory_buffer text;
  write_record_id(text, topic, send_id);
  return fmt::to_string(text);
}

std::string delivery_id(const std::string& topic, const core::Send& send) {
  return fmt::format("{}@{}", record_id(topic, send.id),
                     send.due.value_or(Timestamp{}).time_since_epoch().count());
}

std::vector<Header> without_oldest_added_headers(std::vector<Header> headers) {
  std::map<std::string, std::size_t> later;  // By name, how many are yet to come.
  for (const Header& header : headers) {
    if (header.name == "tarry-source" || header.name == "tarry-timestamp" ||
        header.name.starts_with("kafka_dlt-"))
      ++later[header.name];
  }
  std::erase_if(headers, [&](const Header& header) {
    const auto count = later.find(header.name);
    return count != later.end() && count->second-- > max_added_headers_of_a_name;
  });
  return headers;
}

void add_headers(const Route& route, const core::Send& send, const AddHeader& add) {
  const std::optional<WallTime> timestamp = send.record->timestamp();
  const std::int64_t timestamp_ms =
      timestamp ? std::chrono::floor<std::chrono::milliseconds>(timestamp->time_since_epoch()).count() : -1;
  fmt::memory_buffer text;
  write_record_id(text, route.from, send.id);
  add("tarry-source", {text.data(), text.size()});
  if (const fmt::format_int digits{timestamp_ms}; timestamp)
    add("tarry-timestamp", {digits.data(), digits.size()});
  if (!send.dead_letter_reason) return;

  add("kafka_dlt-original-topic", route.from);
  add("kafka_dlt-original-partition", big_endian(static_cast<std::int32_t>(send.id.partition)));
  add("kafka_dlt-original-offset", big_endian(send.id.offset.value));
  add("kafka_dlt-original-timestamp", big_endian(timestamp_ms));
  add("kafka_dlt-original-consumer-group", route.group);
  add("kafka_dlt-exception-message", truncated(*send.dead_letter_reason));
}

std::vector<Header> added_headers(const Route& route, const core::Send& send) {
  std::vector<Header> headers;
  add_headers(route, send, [&](std::string_view name, std::string_view value) {
    headers.push_back({std::string{name}, std::string{value}});
  });
  return headers;
}

}  // namespace tarry::sinks
