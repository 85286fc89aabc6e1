#include "engine/sinks/labels.hpp"

#include <fmt/core.h>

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

}  // namespace

std::string source_id(const std::string& topic, const core::Ticket& ticket) {
  return fmt::format("{}/{}/{}", topic, static_cast<std::int32_t>(ticket.partition), ticket.offset.value);
}

std::vector<Header> labels_for(const Route& route, const core::Send& send) {
  const std::optional<core::WallTime>& timestamp = send.record->timestamp;
  const std::int64_t ms =
      timestamp ? std::chrono::floor<std::chrono::milliseconds>(timestamp->time_since_epoch()).count() : -1;
  std::vector<Header> labels{{"tarry-source", source_id(route.from, send.ticket)}};
  if (timestamp) labels.push_back({"tarry-timestamp", std::to_string(ms)});
  if (!send.given_up) return labels;

  labels.insert(labels.end(), {
                                  {"kafka_dlt-original-topic", route.from},
                                  {"kafka_dlt-original-partition",
                                   big_endian(static_cast<std::int32_t>(send.ticket.partition))},
                                  {"kafka_dlt-original-offset", big_endian(send.ticket.offset.value)},
                                  {"kafka_dlt-original-timestamp", big_endian(ms)},
                                  {"kafka_dlt-original-consumer-group", route.group},
                                  {"kafka_dlt-exception-message", shortened(*send.given_up)},
                              });
  return labels;
}

}  // namespace tarry::sinks
