#include "engine/sinks/amqp/publisher.hpp"

#include <algorithm>
#include <utility>

#include "engine/base/probe.hpp"
#include "engine/os/clocks.hpp"
#include "engine/sinks/encoding_error.hpp"

namespace tarry::sinks::amqp {
namespace {

using core::SendOutcome;

constexpr std::size_t initial_channels = 4;
constexpr int max_channels = 128;

template <typename Arguments>
const Arguments& arguments_of(const amqp_method_t& method) {
  return *static_cast<const Arguments*>(method.decoded);
}

std::size_t body_size(const Message& message) {
  const BytesView body = message.send.record->value();
  return body ? body->size() : 0;
}

}  // namespace

Publisher::Publisher(Connection& connection, ResultQueue& result_queue, Duration timeout)
    : connection_{&connection}, result_queue_{&result_queue}, timeout_{timeout} {
  add_channels(initial_channels);
}

bool Publisher::needs_own_channel(const Message& message) const {
  return message.send.isolated || body_size(message) > largest_accepted_size_;
}

int Publisher::channel_limit() const { return std::min(max_channels, connection_->max_channels()); }

bool Publisher::has_channel_for_retry() const {
  const auto taken = std::ranges::count_if(
      channels_, [](const auto& each) { return each.second.exclusive && !each.second.unconfirmed.empty(); });
  return taken < std::max(channel_limit() / 2, 1);
}

std::optional<amqp_channel_t> Publisher::channel_for(const Message& message) {
  if (blocked_reason_ || (message.send.isolated && !has_channel_for_retry())) return std::nullopt;
  std::optional<amqp_channel_t> idle;
  bool opening = false;
  for (const auto& [number, channel] : channels_) {
    if (!channel.open) {
      opening = true;
    } else if (channel.unconfirmed.empty()) {
      if (!idle) idle = number;
    } else if (!channel.exclusive && channel.exchange == message.exchange && !needs_own_channel(message)) {
      return number;
    }
  }
  if (!idle && !opening) add_channels(3 * channels_.size());
  return idle;
}

void Publisher::add_channels(std::size_t count) {
  for (; count > 0 && std::ssize(channels_) < channel_limit(); --count) {
    open(static_cast<amqp_channel_t>(channels_.size() + 1));
  }
}

void Publisher::open(amqp_channel_t number) {
  channels_[number] = {};
  connection_->send(number, AMQP_CHANNEL_OPEN_METHOD, amqp_channel_open_t{});
}

void Publisher::publish(amqp_channel_t number, const Message& message, SteadyTime now) {
  Channel& channel = channels_.at(number);
  channel.exclusive = needs_own_channel(message);
  channel.exchange = message.exchange;
  // The message is noted before it is written, so that it gets a result even if the write breaks the
  // connection.
  channel.unconfirmed.emplace(++channel.last_tag,
                              Unconfirmed{message.send.id, message.id, body_size(message), now});
  try {
    connection_->publish(number, message);
  } catch (const EncodingError& error) {
    channel.unconfirmed.erase(channel.last_tag--);
    result_queue_->post({message.send.id, SendOutcome::refused, error.what()});
  }
}

void Publisher::read() {
  while (const std::optional<amqp_frame_t> frame = connection_->receive()) {
    if (channels_.contains(frame->channel)) {
      on_channel_frame(*frame);
    } else if (frame->frame_type == AMQP_FRAME_METHOD) {
      on_connection_method(frame->payload.method);
    }
  }
  // A read may have waited for as long as the broker was blocked.
  fail_timed_out(os::read_clocks().steady);
}

void Publisher::on_connection_method(const amqp_method_t& method) {
  if (method.id == AMQP_CONNECTION_BLOCKED_METHOD) {
    count_probe(Probe::broker_blocked);
    blocked_reason_ = view(arguments_of<amqp_connection_blocked_t>(method).reason);
  } else if (method.id == AMQP_CONNECTION_UNBLOCKED_METHOD) {
    blocked_reason_.reset();
    unblocked_at_ = os::read_clocks().steady;
  } else if (method.id == AMQP_CONNECTION_CLOSE_METHOD) {
    const std::string cause{view(arguments_of<amqp_connection_close_t>(method).reply_text)};
    connection_->send(0, AMQP_CONNECTION_CLOSE_OK_METHOD, amqp_connection_close_ok_t{});
    throw ConnectionError{cause};
  }
}

void Publisher::on_channel_frame(const amqp_frame_t& frame) {
  Channel& channel = channels_.at(frame.channel);
  if (frame.frame_type == AMQP_FRAME_HEADER) {
    mark_returned(channel, *static_cast<const amqp_basic_properties_t*>(frame.payload.properties.decoded));
  }
  if (frame.frame_type != AMQP_FRAME_METHOD) return;
  const amqp_method_t& method = frame.payload.method;
  if (method.id == AMQP_CHANNEL_OPEN_OK_METHOD) {
    connection_->send(frame.channel, AMQP_CONFIRM_SELECT_METHOD, amqp_confirm_select_t{.nowait = 1});
    channel.open = true;
  } else if (method.id == AMQP_BASIC_ACK_METHOD) {
    const auto& ack = arguments_of<amqp_basic_ack_t>(method);
    on_confirm(channel, ack.delivery_tag, ack.multiple != 0, true);
  } else if (method.id == AMQP_BASIC_NACK_METHOD) {
    const auto& nack = arguments_of<amqp_basic_nack_t>(method);
    on_confirm(channel, nack.delivery_tag, nack.multiple != 0, false);
  } else if (method.id == AMQP_BASIC_RETURN_METHOD) {
    channel.last_return_reason = view(arguments_of<amqp_basic_return_t>(method).reply_text);
  } else if (method.id == AMQP_CHANNEL_CLOSE_METHOD) {
    on_channel_closed(frame.channel, arguments_of<amqp_channel_close_t>(method));
  }
}

// A returned message has no delivery tag, so it is matched by its message id.
void Publisher::mark_returned(Channel& channel, const amqp_basic_properties_t& properties) {
  count_probe(Probe::message_returned);
  const bool has_id = (properties._flags & AMQP_BASIC_MESSAGE_ID_FLAG) != 0;
  for (auto& [tag, message] : channel.unconfirmed) {
    if (!has_id || message.id == view(properties.message_id))
      message.return_reason = channel.last_return_reason;
  }
}

void Publisher::on_confirm(Channel& channel, std::uint64_t tag, bool multiple, bool accepted) {
  // The broker reads a channel in order, so it has got past every message up to this one.
  if (tag == 0 || tag >= channel.timed_out_tag) channel.timed_out_tag.reset();
  auto& unconfirmed = channel.unconfirmed;
  const auto end = multiple && tag == 0 ? unconfirmed.end() : unconfirmed.upper_bound(tag);
  for (auto each = multiple ? unconfirmed.begin() : unconfirmed.lower_bound(tag); each != end;
       each = unconfirmed.erase(each)) {
    const Unconfirmed& message = each->second;
    if (message.return_reason) {
      result_queue_->post(
          {message.send_id, SendOutcome::failed,
           "no queue is bound for it, and the broker returned it: " + *message.return_reason});
    } else if (accepted) {
      largest_accepted_size_ = std::max(largest_accepted_size_, message.size);
      result_queue_->post({message.send_id, SendOutcome::accepted});
    } else {
      result_queue_->post(
          {message.send_id, SendOutcome::failed, "the broker nacked it, as it does when a queue is full"});
    }
  }
}

void Publisher::on_channel_closed(amqp_channel_t number, const amqp_channel_close_t& cause) {
  Channel& channel = channels_.at(number);
  SendOutcome outcome =
      cause.reply_code == AMQP_PRECONDITION_FAILED ? SendOutcome::refused : SendOutcome::failed;
  if (cause.reply_code == AMQP_ACCESS_REFUSED) outcome = SendOutcome::deferred;
  // On a shared channel, any of the messages may be the cause. The exception is a missing exchange, which
  // they all have in common. A message that has timed out has nothing in common with them, and may be the
  // cause too.
  if (channel.timed_out_tag || (!channel.exclusive && cause.reply_code != AMQP_NOT_FOUND))
    outcome = SendOutcome::batch_failed;
  end_unconfirmed(channel, outcome, std::string{view(cause.reply_text)});
  connection_->send(number, AMQP_CHANNEL_CLOSE_OK_METHOD, amqp_channel_close_ok_t{});
  open(number);
}

void Publisher::end_unconfirmed(Channel& channel, SendOutcome outcome, const std::string& reason) {
  for (const auto& [tag, message] : std::exchange(channel.unconfirmed, {}))
    result_queue_->post({message.send_id, outcome, reason});
}

void Publisher::fail_all(const std::string& reason) {
  for (auto& [number, channel] : channels_) {
    count_probe(Probe::confirms_lost, !channel.unconfirmed.empty());
    end_unconfirmed(channel, SendOutcome::failed, reason);
  }
}

std::optional<SteadyTime> Publisher::next_timeout() const {
  SteadyTime oldest = SteadyTime::max();
  for (const auto& [number, channel] : channels_) {
    if (!channel.unconfirmed.empty()) oldest = std::min(oldest, channel.unconfirmed.begin()->second.sent_at);
  }
  if (blocked_reason_ || oldest == SteadyTime::max()) return std::nullopt;
  return std::max(oldest, unblocked_at_) + timeout_;
}

// Nothing times out while the broker is blocked, or just after. The broker will still read the messages that
// were written to it, so publishing them again would only cause repeats.
void Publisher::fail_timed_out(SteadyTime now) {
  if (blocked_reason_ || now < unblocked_at_ + timeout_) return;
  for (auto& [number, channel] : channels_) {
    auto& unconfirmed = channel.unconfirmed;
    for (auto oldest = unconfirmed.begin();
         oldest != unconfirmed.end() && now >= oldest->second.sent_at + timeout_;
         oldest = unconfirmed.erase(oldest)) {
      channel.timed_out_tag = oldest->first;
      result_queue_->post(
          {oldest->second.send_id, SendOutcome::failed, "the broker did not confirm it in time"});
    }
  }
}

}  // namespace tarry::sinks::amqp
