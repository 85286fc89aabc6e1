#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "engine/sinks/amqp/connection.hpp"
#include "engine/sinks/result_queue.hpp"

namespace tarry::sinks::amqp {

/// Publishes messages on the channels of one connection, and turns RabbitMQ's confirms into send results.
///
/// If a message is too large or its exchange is missing, RabbitMQ closes the whole channel. The confirms for
/// the channel's earlier messages are then lost. To limit that damage, a channel carries messages for one
/// exchange at a time. A message also gets a channel to itself if it has failed before, or is larger than any
/// that the broker has accepted.
///
/// It is not thread-safe. If a call throws ConnectionError, call `fail_all` and discard the publisher.
class Publisher {
 public:
  /// The connection and the queue must outlive the publisher. `timeout` is the longest wait for a confirm.
  Publisher(Connection& connection, ResultQueue& result_queue, Duration timeout);

  /// Picks a channel for the message. Returns nothing if the broker is blocked or no channel is free. In that
  /// case, ask again after the next `read`.
  std::optional<amqp_channel_t> channel_for(const Message& message);
  /// Publishes on a channel from `channel_for`. This call or a later one posts the message's result.
  void publish(amqp_channel_t number, const Message& message, SteadyTime now);
  /// Handles the frames that the broker has sent, and fails the messages that have waited too long for a
  /// confirm.
  void read();
  /// Reports every unconfirmed message as failed. Call it when the connection has broken.
  void fail_all(const std::string& reason);

  /// Set while the broker is blocked, which means that it has stopped reading, for example for lack of
  /// memory.
  [[nodiscard]] const std::optional<std::string>& blocked_reason() const { return blocked_reason_; }
  /// When `read` must next be called to fail a message that has no confirm. Empty if no message is waiting
  /// for one, or the broker is blocked.
  [[nodiscard]] std::optional<SteadyTime> next_timeout() const;

 private:
  struct Unconfirmed {
    SendId send_id;
    std::string id;
    std::size_t size;
    SteadyTime sent_at;
    /// Set if the broker returned the message because no queue took it. The broker still confirms such a
    /// message.
    std::optional<std::string> return_reason{};
  };

  struct Channel {
    bool open = false;
    bool exclusive = false;  ///< The unconfirmed message must have the channel to itself.
    std::string exchange{};
    std::uint64_t last_tag = 0;
    std::map<std::uint64_t, Unconfirmed> unconfirmed{};  ///< By delivery tag.
    /// The tag of the last message that timed out, for as long as the broker may yet close the channel over
    /// it.
    std::optional<std::uint64_t> timed_out_tag{};
    /// From the latest basic.return. The frame that follows it says which message was returned.
    std::optional<std::string> last_return_reason{};
  };

  [[nodiscard]] bool needs_own_channel(const Message& message) const;
  [[nodiscard]] int channel_limit() const;
  /// Retries get only half of the channels, so that first attempts always find one.
  [[nodiscard]] bool has_channel_for_retry() const;
  void add_channels(std::size_t count);
  void open(amqp_channel_t number);
  void on_connection_method(const amqp_method_t& method);
  void on_channel_frame(const amqp_frame_t& frame);
  static void mark_returned(Channel& channel, const amqp_basic_properties_t& properties);
  void on_confirm(Channel& channel, std::uint64_t tag, bool multiple, bool accepted);
  void on_channel_closed(amqp_channel_t number, const amqp_channel_close_t& cause);
  void end_unconfirmed(Channel& channel, core::SendOutcome outcome, const std::string& reason);
  void fail_timed_out(SteadyTime now);

  Connection* connection_;
  ResultQueue* result_queue_;
  Duration timeout_;
  std::map<amqp_channel_t, Channel> channels_;
  /// Starts at a size that no broker is configured to refuse.
  std::size_t largest_accepted_size_ = 4096;
  std::optional<std::string> blocked_reason_;
  SteadyTime unblocked_at_{};
};

}  // namespace tarry::sinks::amqp
