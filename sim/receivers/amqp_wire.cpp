#include "sim/receivers/amqp_wire.hpp"

#include <boost/endian/conversion.hpp>
#include <span>

#include "sim/base/harness_error.hpp"

namespace tarry::sim::receivers {
namespace {

template <typename Number>
std::string big_endian(Number number) {
  const Number swapped = boost::endian::native_to_big(number);
  return {reinterpret_cast<const char*>(&swapped), sizeof swapped};
}

}  // namespace

std::optional<amqp_frame_t> AmqpWire::receive() {
  amqp_maybe_release_buffers(decoder_.get());
  while (!socket_->received().empty()) {
    amqp_frame_t frame{};
    const int used = amqp_handle_input(decoder_.get(), bytes_of(socket_->received()), &frame);
    if (used < 0)
      throw HarnessError{std::string{"the AMQP receiver cannot read a frame: "} + amqp_error_string2(used)};
    socket_->consume(static_cast<std::size_t>(used));
    // rabbitmq-c starts with a lower limit on the frame size, which can be raised only between frames.
    if (frame.frame_type == protocol_header) amqp_tune_connection(decoder_.get(), 0, frame_max, 0);
    if (frame.frame_type != 0) return frame;
  }
  return std::nullopt;
}

void AmqpWire::send_method(amqp_channel_t channel, amqp_method_number_t method, void* arguments) {
  std::string encoded(1024, '\0');
  encoded.resize(
      static_cast<std::size_t>(amqp_encode_method(method, arguments, {encoded.size(), encoded.data()})));
  send_frame(AMQP_FRAME_METHOD, channel, big_endian(method) + encoded);
}

void AmqpWire::send_content(amqp_channel_t channel, std::string_view properties, std::string_view body) {
  constexpr std::uint32_t class_and_weight = AMQP_BASIC_CLASS << 16U;
  send_frame(AMQP_FRAME_HEADER, channel,
             big_endian(class_and_weight) + big_endian(std::uint64_t{body.size()}) + std::string{properties});
  constexpr std::size_t step = frame_max - 8;  // A frame has 7 bytes before its payload, and 1 after it.
  for (std::size_t sent = 0; sent < body.size(); sent += step)
    send_frame(AMQP_FRAME_BODY, channel, body.substr(sent, step));
}

void AmqpWire::send_frame(std::uint8_t type, amqp_channel_t channel, std::string_view payload) {
  std::string frame =
      big_endian(type) + big_endian(channel) + big_endian(static_cast<std::uint32_t>(payload.size()));
  frame += payload;
  frame += big_endian(std::uint8_t{AMQP_FRAME_END});
  socket_->send(frame);
}

Arrival to_arrival(const amqp_basic_properties_t& properties, std::string body) {
  Arrival arrival{.record = {.value = std::move(body)}};
  if ((properties._flags & AMQP_BASIC_MESSAGE_ID_FLAG) != 0) arrival.id = text_of(properties.message_id);
  if ((properties._flags & AMQP_BASIC_HEADERS_FLAG) == 0) return arrival;
  for (const auto& [key, field] :
       std::span{properties.headers.entries, static_cast<std::size_t>(properties.headers.num_entries)}) {
    const bool has_bytes = field.kind == AMQP_FIELD_KIND_UTF8 || field.kind == AMQP_FIELD_KIND_BYTES;
    const Bytes value = has_bytes ? Bytes{text_of(field.value.bytes)} : std::nullopt;
    const std::string_view name = text_of(key);
    if (name == "tarry-key") {
      arrival.record.key = value;
    } else if (name == "tarry-null-value") {
      arrival.record.value.reset();
    } else {
      // The sink numbers repeated names, as in "name#2".
      arrival.record.headers.push_back({percent_decoded(name.substr(0, name.find('#'))), value});
    }
  }
  return arrival;
}

}  // namespace tarry::sim::receivers
