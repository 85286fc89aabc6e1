#include "engine/sinks/amqp/publisher.hpp"

#include <algorithm>
#include <utility>

#include "engine/base/probe.hpp"
#include "engine/sinks/escape.hpp"

namespace tarry::sinks::amqp {
namespace {

using core::SendOutcome;

constexpr int most_channels = 64;

template <typename Arguments>
const Arguments& as(const amqp_method_t& method) {
  return *static_cast<const Arguments*>(method.decoded);
}

std::size_t size_of(const Message& publication) {
  const Bytes& body = publication.send.record->value;
  return body ? body->size() : 0;
}

}  // namespace

Publisher::Publisher(Connection& link, ResultQueue& result_queue, Duration timeout)
    : link_{&link}, result_queue_{&result_queue}, timeout_{timeout} {
  add_channels(4);
}

bool Publisher::goes_alone(const Message& publication) const {
  return publication.send.isolated || size_of(publication) > proven_size_;
}

std::optional<amqp_channel_t> Publisher::channel_for(const Message& publication) {
  if (blockage_) return std::nullopt;
  std::optional<amqp_channel_t> idle;
  bool opening = false;
  for (const auto& [number, channel] : channels_) {
    if (!channel.open) {
      opening = true;
    } else if (channel.unconfirmed.empty()) {
      if (!idle) idle = number;
    } else if (!channel.exclusive && channel.exchange == publication.exchange && !goes_alone(publication)) {
      return number;
    }
  }
  if (!idle && !opening) add_channels(3 * channels_.size());
  return idle;
}

void Publisher::add_channels(std::size_t count) {
  for (; count > 0 && std::ssize(channels_) < std::min(most_channels, link_->most_channels()); --count) {
    open(static_cast<amqp_channel_t>(channels_.size() + 1));
  }
}

void Publisher::open(amqp_channel_t number) {
  channels_[number] = {};
  link_->send(number, AMQP_CHANNEL_OPEN_METHOD, amqp_channel_open_t{});
}

void Publisher::publish(amqp_channel_t number, const Message& publication, SteadyTime now) {
  Channel& channel = channels_.at(number);
  channel.exclusive = goes_alone(publication);
  channel.exchange = publication.exchange;
  // First, so that it has a result even if the connection breaks under it.
  channel.unconfirmed.emplace(++channel.last_tag,
                              Unconfirmed{publication.send.id, publication.id, size_of(publication), now});
  try {
    link_->publish(number, publication);
  } catch (const EncodingError& error) {
    channel.unconfirmed.erase(channel.last_tag--);
    result_queue_->post({publication.send.id, SendOutcome::refused, error.what()});
  }
}

void Publisher::read(SteadyTime now) {
  while (const std::optional<amqp_frame_t> frame = link_->receive()) {
    if (channels_.contains(frame->channel)) {
      take_for_channel(*frame);
    } else if (frame->frame_type == AMQP_FRAME_METHOD) {
      take_for_connection(frame->payload.method, now);
    }
  }
  expire(now);
}

void Publisher::take_for_connection(const amqp_method_t& method, SteadyTime now) {
  if (method.id == AMQP_CONNECTION_BLOCKED_METHOD) {
    count_probe(Probe::broker_blocked);
    blockage_ = view(as<amqp_connection_blocked_t>(method).reason);
  } else if (method.id == AMQP_CONNECTION_UNBLOCKED_METHOD) {
    blockage_.reset();
    unblocked_at_ = now;
  } else if (method.id == AMQP_CONNECTION_CLOSE_METHOD) {
    const std::string cause{view(as<amqp_connection_close_t>(method).reply_text)};
    link_->send(0, AMQP_CONNECTION_CLOSE_OK_METHOD, amqp_connection_close_ok_t{});
    throw ConnectionError{cause};
  }
}

void Publisher::take_for_channel(const amqp_frame_t& frame) {
  Channel& channel = channels_.at(frame.channel);
  if (frame.frame_type == AMQP_FRAME_HEADER) {
    mark_returned(channel, *static_cast<const amqp_basic_properties_t*>(frame.payload.properties.decoded));
  }
  if (frame.frame_type != AMQP_FRAME_METHOD) return;
  const amqp_method_t& method = frame.payload.method;
  if (method.id == AMQP_CHANNEL_OPEN_OK_METHOD) {
    link_->send(frame.channel, AMQP_CONFIRM_SELECT_METHOD, amqp_confirm_select_t{.nowait = 1});
    channel.open = true;
  } else if (method.id == AMQP_BASIC_ACK_METHOD) {
    const auto& ack = as<amqp_basic_ack_t>(method);
    confirm(channel, ack.delivery_tag, ack.multiple != 0, true);
  } else if (method.id == AMQP_BASIC_NACK_METHOD) {
    const auto& nack = as<amqp_basic_nack_t>(method);
    confirm(channel, nack.delivery_tag, nack.multiple != 0, false);
  } else if (method.id == AMQP_BASIC_RETURN_METHOD) {
    channel.returning = view(as<amqp_basic_return_t>(method).reply_text);
  } else if (method.id == AMQP_CHANNEL_CLOSE_METHOD) {
    closed(frame.channel, as<amqp_channel_close_t>(method));
  }
}

// A return has no delivery tag.
void Publisher::mark_returned(Channel& channel, const amqp_basic_properties_t& properties) {
  count_probe(Probe::message_returned);
  const bool named = (properties._flags & AMQP_BASIC_MESSAGE_ID_FLAG) != 0;
  for (auto& [tag, message] : channel.unconfirmed) {
    if (!named || message.id == view(properties.message_id)) message.returned = channel.returning;
  }
}

void Publisher::confirm(Channel& channel, std::uint64_t tag, bool and_earlier, bool accepted) {
  auto& unconfirmed = channel.unconfirmed;
  const auto end = and_earlier && tag == 0 ? unconfirmed.end() : unconfirmed.upper_bound(tag);
  for (auto each = and_earlier ? unconfirmed.begin() : unconfirmed.lower_bound(tag); each != end;
       each = unconfirmed.erase(each)) {
    const Unconfirmed& message = each->second;
    if (message.returned) {
      result_queue_->post({message.send_id, SendOutcome::failed,
                           "no queue is bound for it, and the broker returned it: " + *message.returned});
    } else if (accepted) {
      proven_size_ = std::max(proven_size_, message.size);
      result_queue_->post({message.send_id, SendOutcome::accepted});
    } else {
      result_queue_->post(
          {message.send_id, SendOutcome::failed, "the broker nacked it, as it does when a queue is full"});
    }
  }
}

void Publisher::closed(amqp_channel_t number, const amqp_channel_close_t& cause) {
  Channel& channel = channels_.at(number);
  SendOutcome outcome =
      cause.reply_code == AMQP_PRECONDITION_FAILED ? SendOutcome::refused : SendOutcome::failed;
  // A missing exchange is missing for them all.
  if (!channel.exclusive && cause.reply_code != AMQP_NOT_FOUND) outcome = SendOutcome::batch_failed;
  conclude(channel, outcome, std::string{view(cause.reply_text)});
  link_->send(number, AMQP_CHANNEL_CLOSE_OK_METHOD, amqp_channel_close_ok_t{});
  open(number);
}

void Publisher::conclude(Channel& channel, SendOutcome outcome, const std::string& reason) {
  for (const auto& [tag, message] : std::exchange(channel.unconfirmed, {}))
    result_queue_->post({message.send_id, outcome, reason});
}

void Publisher::fail_all(const std::string& reason) {
  for (auto& [number, channel] : channels_) {
    count_probe(Probe::confirms_lost, !channel.unconfirmed.empty());
    conclude(channel, SendOutcome::failed, reason);
  }
}

// A blocked broker will still read what was written to it, so sending that again would only repeat it.
void Publisher::expire(SteadyTime now) {
  if (blockage_ || now < unblocked_at_ + timeout_) return;
  for (auto& [number, channel] : channels_) {
    auto& unconfirmed = channel.unconfirmed;
    for (auto oldest = unconfirmed.begin();
         oldest != unconfirmed.end() && now >= oldest->second.sent_at + timeout_;
         oldest = unconfirmed.erase(oldest)) {
      result_queue_->post(
          {oldest->second.send_id, SendOutcome::failed, "the broker did not confirm it in time"});
    }
  }
}

}  // namespace tarry::sinks::amqp
