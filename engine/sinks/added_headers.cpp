#include "engine/sinks/added_headers.hpp"

#include <fmt/compile.h>

#include <concepts>

namespace tarry::sinks {
namespace {

// A record that was near the size limit must still fit.
constexpr std::size_t longest_reason = 512;

std::string big_endian(std::integral auto number) {
  std::string bytes;
  for (int shift = 8 * (sizeof number - 1); shift >= 0; shift -= 8)
    bytes += static_cast<char>(number >> shift);
  return bytes;
}

std::string shortened(const std::string& reason) {
  if (reason.size() <= longest_reason) return reason;
  const auto continues_a_character = [](char byte) {
    return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U;
  };
  std::size_t size = longest_reason;
  while (size > 0 && continues_a_character(reason[size])) --size;
  return reason.substr(0, size);
}

void write_source_id(fmt::memory_buffer& text, const std::string& topic, const SendId& send_id) {
  fmt::format_to(fmt::appender{text}, FMT_COMPILE("{}/{}/{}"), topic,
                 static_cast<std::int32_t>(send_id.partition), send_id.offset.value);
}

}  // namespace

std::string source_id(const std::string& topic, const SendId& send_id) {
  fmt::memory_buffer text;
  write_source_id(text, topic, send_id);
  return fmt::to_string(text);
}

void add_headers(const Route& route, const core::Send& send, const AddHeader& add) {
  const std::optional<WallTime>& timestamp = send.record->timestamp;
  const std::int64_t ms =
      timestamp ? std::chrono::floor<std::chrono::milliseconds>(timestamp->time_since_epoch()).count() : -1;
  fmt::memory_buffer text;
  write_source_id(text, route.from, send.id);
  add("tarry-source", {text.data(), text.size()});
  if (const fmt::format_int digits{ms}; timestamp) add("tarry-timestamp", {digits.data(), digits.size()});
  if (!send.dead_letter_reason) return;

  add("kafka_dlt-original-topic", route.from);
  add("kafka_dlt-original-partition", big_endian(static_cast<std::int32_t>(send.id.partition)));
  add("kafka_dlt-original-offset", big_endian(send.id.offset.value));
  add("kafka_dlt-original-timestamp", big_endian(ms));
  add("kafka_dlt-original-consumer-group", route.group);
  add("kafka_dlt-exception-message", shortened(*send.dead_letter_reason));
}

std::vector<Header> added_headers(const Route& route, const core::Send& send) {
  std::vector<Header> labels;
  add_headers(route, send, [&](std::string_view name, std::string_view value) {
    labels.push_back({std::string{name}, std::string{value}});
  });
  return labels;
}

}  // namespace tarry::sinks
