#include "sim/receivers/amqp.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

#include "sim/receivers/amqp_set_up.hpp"
#include "sim/runtime/simulation.hpp"

namespace tarry::sim::receivers {
namespace {

using namespace std::chrono_literals;
using Kind = AmqpResponse::Kind;
using Respond = std::function<AmqpResponse(const Arrival&)>;

// RabbitMQ confirms a message after writing it to disk. Messages that arrive during one write are confirmed
// together.
constexpr Duration disk_write_time = 200us;

/// Serves one client's connection, from the handshake until either side closes it.
class ServerConnection {
 public:
  ServerConnection(Socket& socket, const Respond& respond, const OnAccepted& accept, Random& random)
      : socket_{&socket}, wire_{socket}, respond_{&respond}, accept_{&accept}, random_{&random} {}

  void run() {
    while (!closed_) {
      if (const std::optional<amqp_frame_t> frame = wire_.receive()) {
        last_frame_at_ = now();
        on_frame(*frame);
        continue;
      }
      if (now() >= confirm_at_) confirm_all();
      const Instant times_out_at =
          heartbeat_timeout_ > 0s ? last_frame_at_ + (3 * heartbeat_timeout_) : never;
      if (socket_->peer_closed() || now() >= times_out_at) return;
      idle(std::min(confirm_at_, times_out_at));
    }
  }

 private:
  /// A published message whose frames are still arriving.
  struct Message {
    bool mandatory = false;
    bool persistent = false;
    std::uint64_t size = 0;
    std::string properties{};
    std::string routing_key{};
    Arrival arrival{};
    std::string body{};
  };

  struct Channel {
    bool confirms = false;
    bool has_gap = false;  ///< A message will never be confirmed, so no confirm may cover earlier ones.
    std::uint64_t last_tag = 0;
    std::vector<std::uint64_t> to_confirm{};  ///< Delivery tags.
    Message incoming{};
  };

  /// Sends a heartbeat if one is due, and waits for input, but not past `until` or the next heartbeat.
  void idle(Instant until) {
    if (now() >= next_heartbeat_at_) {
      wire_.send_heartbeat();
      next_heartbeat_at_ = now() + (heartbeat_timeout_ / 2);
    }
    socket_->await(std::min(until, next_heartbeat_at_));
  }

  void on_frame(const amqp_frame_t& frame) {
    if (frame.frame_type == AmqpWire::protocol_header) send_greeting(wire_);
    if (frame.frame_type == AMQP_FRAME_METHOD) on_method(frame.channel, frame.payload.method);
    // Frames for a channel that the server has closed are discarded.
    const auto channel = channels_.find(frame.channel);
    if (channel == channels_.end() || frame.frame_type == AMQP_FRAME_METHOD) return;
    Message& message = channel->second.incoming;
    if (frame.frame_type == AMQP_FRAME_HEADER) {
      const auto& properties = *static_cast<const amqp_basic_properties_t*>(frame.payload.properties.decoded);
      message.persistent = (properties._flags & AMQP_BASIC_DELIVERY_MODE_FLAG) != 0 &&
                           properties.delivery_mode == AMQP_DELIVERY_PERSISTENT;
      message.size = frame.payload.properties.body_size;
      message.properties = text_of(frame.payload.properties.raw);
      message.arrival = to_arrival(properties, "");
    } else {
      message.body += text_of(frame.payload.body_fragment);
    }
    if (message.body.size() == message.size)
      on_message(frame.channel, channel->second, std::exchange(message, {}));
  }

  void on_method(amqp_channel_t number, const amqp_method_t& method) {
    if (method.id == AMQP_CONNECTION_START_OK_METHOD) {
      wire_.send(0, AMQP_CONNECTION_TUNE_METHOD, amqp_connection_tune_t{2047, AmqpWire::frame_max, 60});
    } else if (method.id == AMQP_CONNECTION_TUNE_OK_METHOD) {
      heartbeat_timeout_ =
          std::chrono::seconds{static_cast<amqp_connection_tune_ok_t*>(method.decoded)->heartbeat};
      if (heartbeat_timeout_ > 0s) next_heartbeat_at_ = now() + (heartbeat_timeout_ / 2);
    } else if (method.id == AMQP_CONNECTION_OPEN_METHOD) {
      wire_.send(0, AMQP_CONNECTION_OPEN_OK_METHOD, amqp_connection_open_ok_t{});
    } else if (method.id == AMQP_CONNECTION_CLOSE_METHOD) {
      wire_.send(0, AMQP_CONNECTION_CLOSE_OK_METHOD, amqp_connection_close_ok_t{});
      closed_ = true;
    } else if (method.id == AMQP_CHANNEL_OPEN_METHOD) {
      channels_[number] = {};
      wire_.send(number, AMQP_CHANNEL_OPEN_OK_METHOD, amqp_channel_open_ok_t{});
    } else if (method.id == AMQP_CONFIRM_SELECT_METHOD && channels_.contains(number)) {
      channels_[number].confirms = true;
      if (static_cast<amqp_confirm_select_t*>(method.decoded)->nowait == 0)
        wire_.send(number, AMQP_CONFIRM_SELECT_OK_METHOD, amqp_confirm_select_ok_t{});
    } else if (method.id == AMQP_BASIC_PUBLISH_METHOD && channels_.contains(number)) {
      const auto& publish = *static_cast<amqp_basic_publish_t*>(method.decoded);
      channels_[number].incoming = {.mandatory = publish.mandatory != 0,
                                    .routing_key = std::string{text_of(publish.routing_key)}};
    } else if (method.id == AMQP_CHANNEL_CLOSE_METHOD) {
      channels_.erase(number);
      wire_.send(number, AMQP_CHANNEL_CLOSE_OK_METHOD, amqp_channel_close_ok_t{});
    } else if (channels_.contains(number)) {
      answer_set_up(wire_, number, method);
    }
  }

  void on_message(amqp_channel_t number, Channel& channel, Message message) {
    Arrival& arrival = message.arrival;
    arrival.sender = &socket_->client();
    arrival.envelope = message.routing_key + ' ' + message.properties;
    if (arrival.record.value) arrival.record.value = message.body;
    AmqpResponse response = (*respond_)(arrival);
    for (; response.kind == Kind::block; response = (*respond_)(arrival)) block(response.until);

    const Kind kind = response.kind;
    const std::uint64_t tag = ++channel.last_tag;
    const bool enqueued =
        kind == Kind::enqueue || kind == Kind::enqueue_and_hang_up || kind == Kind::enqueue_and_crash;
    // A transient message does not count as delivered, because a restart of RabbitMQ would lose it.
    if (enqueued && message.persistent) (*accept_)(arrival);
    if (kind == Kind::unroutable && message.mandatory) {
      wire_.send(number, AMQP_BASIC_RETURN_METHOD,
                 amqp_basic_return_t{AMQP_NO_ROUTE, bytes_of("NO_ROUTE"), {}, {}});
      wire_.send_content(number, message.properties, message.body);
    }
    if (kind == Kind::enqueue || kind == Kind::unroutable) {
      if (channel.confirms) channel.to_confirm.push_back(tag);
      confirm_at_ = std::min(confirm_at_, now() + disk_write_time);
    } else if (kind == Kind::nack) {
      if (channel.confirms) wire_.send(number, AMQP_BASIC_NACK_METHOD, amqp_basic_nack_t{tag, 0, 0});
    } else if (kind == Kind::never_confirm) {
      channel.has_gap = true;
    } else {
      close_as(number, kind);
    }
  }

  /// Carries out a response that ends the channel or the whole connection.
  void close_as(amqp_channel_t number, Kind kind) {
    if (kind != Kind::enqueue_and_crash) confirm_all();
    if (kind == Kind::no_exchange || kind == Kind::too_large) {
      const bool missing = kind == Kind::no_exchange;
      wire_.send(number, AMQP_CHANNEL_CLOSE_METHOD,
                 missing ? amqp_channel_close_t{AMQP_NOT_FOUND, bytes_of("NOT_FOUND - no exchange"), 0, 0}
                         : amqp_channel_close_t{AMQP_PRECONDITION_FAILED,
                                                bytes_of("PRECONDITION_FAILED - message size"), 0, 0});
      channels_.erase(number);
      return;
    }
    if (kind == Kind::shut_down) {
      wire_.send(
          0, AMQP_CONNECTION_CLOSE_METHOD,
          amqp_connection_close_t{AMQP_CONNECTION_FORCED, bytes_of("CONNECTION_FORCED - shutdown"), 0, 0});
    }
    while (kind == Kind::go_silent && !socket_->peer_closed()) socket_->await();
    closed_ = true;
  }

  void block(Instant until) {
    confirm_all();
    wire_.send(0, AMQP_CONNECTION_BLOCKED_METHOD, amqp_connection_blocked_t{bytes_of("low on memory")});
    while (now() < until) idle(until);
    wire_.send(0, AMQP_CONNECTION_UNBLOCKED_METHOD, amqp_connection_unblocked_t{});
    last_frame_at_ = now();
  }

  /// Sends the outstanding confirms, either as one that covers them all or one by one in reverse order.
  void confirm_all() {
    confirm_at_ = never;
    for (auto& [number, channel] : channels_) {
      const std::vector<std::uint64_t> tags = std::exchange(channel.to_confirm, {});
      if (tags.size() > 1 && !channel.has_gap && random_->chance(0.5)) {
        wire_.send(number, AMQP_BASIC_ACK_METHOD, amqp_basic_ack_t{tags.back(), 1});
        continue;
      }
      for (const std::uint64_t tag : tags | std::views::reverse)
        wire_.send(number, AMQP_BASIC_ACK_METHOD, amqp_basic_ack_t{tag, 0});
    }
  }

  Socket* socket_;
  AmqpWire wire_;
  const Respond* respond_;
  const OnAccepted* accept_;
  Random* random_;
  std::map<amqp_channel_t, Channel> channels_;
  Duration heartbeat_timeout_{};
  Instant last_frame_at_ = now();
  Instant next_heartbeat_at_ = never;
  Instant confirm_at_ = never;
  bool closed_ = false;
};

}  // namespace

Port open_amqp_receiver(const Respond& respond, const OnAccepted& accept, Random& random) {
  return open_port([respond, accept, &random](Socket& socket) {
    ServerConnection{socket, respond, accept, random}.run();
  });
}

}  // namespace tarry::sim::receivers
