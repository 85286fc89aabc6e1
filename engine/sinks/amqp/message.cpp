#include "engine/sinks/amqp/message.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "engine/sinks/added_headers.hpp"
#include "engine/sinks/encoding_error.hpp"
#include "engine/sinks/escape.hpp"

namespace tarry::sinks::amqp {
namespace {

// A record's own headers must not reach the broker under these names. The first two are Tarry's. RabbitMQ and
// its plug-ins use the others to route, delay or drop a message, and fail if one has the wrong type.
constexpr std::array<std::string_view, 10> reserved_names{
    key_header,        null_value_header,        "BCC",     "CC",
    "x-death",         "x-deduplication-header", "x-delay", "x-delivery-count",
    "x-received-from", "x-stream-filter-value"};

constexpr std::size_t max_id_suffix_bytes =
    std::string_view{"/2147483647/9223372036854775807@999999999999999"}.size();

/// A reserved name is made harmless by percent-encoding its first character.
std::string escaped_name(std::string_view name) {
  const bool is_reserved = std::ranges::count(reserved_names, name) > 0 || name.starts_with("x-amqp-1.0-") ||
                           name.starts_with("x-basic-");
  if (!is_reserved) return as_text(name, "%#");
  return as_text(name.substr(0, 1), name) + as_text(name.substr(1), "%#");
}

/// Kafka allows several headers with one name, but an AMQP table does not. The last one keeps the name,
/// because that is the one that Kafka's clients read. The earlier ones get the suffixes "#1", "#2" and so on.
void make_names_unique(std::vector<Header>& headers) {
  struct Occurrences {
    std::size_t total = 0;
    std::size_t seen = 0;
  };
  std::map<std::string, Occurrences> occurrences;
  for (const Header& header : headers) ++occurrences[header.name].total;
  for (Header& header : headers) {
    auto& [total, seen] = occurrences.at(header.name);
    header.name = escaped_name(header.name);
    // An empty name always gets a suffix, because consumers that use rabbitmq-c fail on an empty name.
    if (++seen < total || header.name.empty()) header.name += fmt::format("#{}", seen);
    if (header.name.size() <= max_short_string_bytes) continue;
    throw EncodingError{fmt::format("the name of one of its headers takes {} bytes, and AMQP allows {}",
                                    header.name.size(), max_short_string_bytes)};
  }
}

void check_short_string(const std::string& text, const char* setting) {
  if (text.size() <= max_short_string_bytes) return;
  throw ConfigError{
      fmt::format("{} is longer than the {} bytes that AMQP allows", setting, max_short_string_bytes)};
}

std::string fill_name(const NameTemplate& name, const core::Send& send) {
  std::string filled = name.fill(send, [](std::string_view bytes) { return as_text(bytes); });
  if (filled.size() <= max_short_string_bytes) return filled;
  throw EncodingError{fmt::format("its {} would take {} bytes, and AMQP allows {}", name.setting(),
                                  filled.size(), max_short_string_bytes)};
}

}  // namespace

MessageBuilder::MessageBuilder(const Route& route)
    : route_{route},
      exchange_{route.amqp.exchange, "exchange", route.from},
      routing_key_{route.amqp.routing_key, "routing_key", route.from} {
  for (const NameTemplate* name : {&exchange_, &routing_key_})
    check_short_string(name->fill_with(""), name->setting());
  check_short_string(route.amqp.content_type, "content_type");
  if (route.from.size() + max_id_suffix_bytes <= max_short_string_bytes) return;
  throw ConfigError{
      fmt::format("the source's name is part of each AMQP message id, so it can have at most {} characters",
                  max_short_string_bytes - max_id_suffix_bytes)};
}

Message MessageBuilder::build(core::Send send) const {
  const Record record = send.record->unpack();
  require_intact_headers(record);
  std::string exchange = fill_name(exchange_, send);
  // The empty name means the default exchange, which reaches every queue. A record must not be able to pick
  // it.
  if (exchange.empty() && !exchange_.is_fixed()) throw EncodingError{"its exchange would have no name"};
  std::string routing_key = fill_name(routing_key_, send);
  std::string id = delivery_id(route_.from, send);

  std::vector<Header> headers = record.headers;
  std::ranges::move(added_headers(route_, send), std::back_inserter(headers));
  make_names_unique(headers);
  if (record.key) headers.push_back({std::string{key_header}, record.key});
  if (!record.value) headers.push_back({std::string{null_value_header}, "true"});
  return {std::move(send), std::move(exchange), std::move(routing_key), std::move(id), std::move(headers)};
}

}  // namespace tarry::sinks::amqp
