#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "engine/sinks/amqp/connection.hpp"
#include "engine/sinks/result_queue.hpp"

namespace tarry::sinks::amqp {

/// The channels of one connection, and the messages on them that await a confirm. Its calls throw
/// ConnectionError.
///
/// A broker refuses a message, for a missing exchange or for its size, by closing the channel, and with it go
/// the confirms for those before. So a channel carries one exchange at a time, and a message that has failed
/// before, or is larger than any that was accepted, has a channel to itself.
class Publisher {
 public:
  Publisher(Connection& link, ResultQueue& result_queue, Duration timeout);

  /// Nothing while the broker is blocked or no channel is free, and `read` must bring the change.
  std::optional<amqp_channel_t> channel_for(const Message& publication);
  /// Its result goes to the outbox, from this call or a later one.
  void publish(amqp_channel_t number, const Message& publication, SteadyTime now);
  /// Takes in what the broker has sent, and fails what it has left unconfirmed for too long.
  void read(SteadyTime now);
  /// The connection is gone.
  void fail_all(const std::string& reason);

  /// Why the broker has stopped reading, if it has.
  [[nodiscard]] const std::optional<std::string>& blockage() const { return blockage_; }

 private:
  struct Unconfirmed {
    SendId send_id;
    std::string id;
    std::size_t size;
    SteadyTime sent_at;
    std::optional<std::string> returned{};  ///< Why no queue took it. The broker still confirms it.
  };

  struct Channel {
    bool open = false;
    bool exclusive = false;
    std::string exchange{};
    std::uint64_t last_tag = 0;
    std::map<std::uint64_t, Unconfirmed> unconfirmed{};
    std::optional<std::string> returning{};  ///< The next frame says which message.
  };

  [[nodiscard]] bool goes_alone(const Message& publication) const;
  void add_channels(std::size_t count);
  void open(amqp_channel_t number);
  void take_for_connection(const amqp_method_t& method, SteadyTime now);
  void take_for_channel(const amqp_frame_t& frame);
  static void mark_returned(Channel& channel, const amqp_basic_properties_t& properties);
  void confirm(Channel& channel, std::uint64_t tag, bool and_earlier, bool accepted);
  void closed(amqp_channel_t number, const amqp_channel_close_t& cause);
  void conclude(Channel& channel, core::SendOutcome outcome, const std::string& reason);
  void expire(SteadyTime now);

  Connection* link_;
  ResultQueue* result_queue_;
  Duration timeout_;
  std::map<amqp_channel_t, Channel> channels_;
  std::size_t proven_size_ = 4096;  ///< No broker is set to refuse less.
  std::optional<std::string> blockage_;
  SteadyTime unblocked_at_{};
};

}  // namespace tarry::sinks::amqp
