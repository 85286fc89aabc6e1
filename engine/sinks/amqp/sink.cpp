#include "engine/sinks/amqp/sink.hpp"

#include <algorithm>
#include <utility>

#include "engine/base/probe.hpp"
#include "engine/sinks/encoding_error.hpp"

namespace tarry::sinks::amqp {

using core::SendOutcome;

Sink::Sink(const Route& route, WakeFn wake)
    : timeout_{route.timeout},
      max_confirmed_late_{4 * static_cast<std::size_t>(route.amqp.window)},
      message_builder_{route},
      result_queue_{std::move(wake)},
      io_thread_{route, result_queue_} {}

void Sink::send(core::Send&& send, SteadyTime now) {
  const SendId send_id = send.id;
  if (deadlines_.empty()) next_timeout_check_ = now + timeout_;
  deadlines_.emplace(send_id, now + timeout_);
  if (confirmed_late_.erase(send_id) > 0) {
    count_probe(Probe::late_confirm_used);
    result_queue_.post({send_id, SendOutcome::accepted});
  } else if (timed_out_.erase(send_id) > 0) {
    count_probe(Probe::late_confirm_used);
    awaiting_earlier_.emplace(send_id, std::move(send));
  } else {
    publish(std::move(send));
  }
}

void Sink::publish(core::Send send) {
  const SendId send_id = send.id;
  try {
    io_thread_.submit(message_builder_.build(std::move(send)), deadlines_.at(send_id));
  } catch (const EncodingError& error) {
    result_queue_.post({send_id, SendOutcome::refused, error.what()});
  }
}

std::vector<core::SendResult> Sink::poll(SteadyTime now) {
  std::vector<core::SendResult> results;
  for (core::SendResult& result : result_queue_.take()) {
    auto retry = awaiting_earlier_.extract(result.send_id);
    if (retry && result.outcome == SendOutcome::failed) {
      // That failure has been counted already, as a timeout. The retry is owed an attempt of its own.
      deadlines_.at(result.send_id) = now + timeout_;
      publish(std::move(retry.mapped()));
    } else if (deadlines_.erase(result.send_id) > 0) {
      results.push_back(std::move(result));
    } else if (timed_out_.erase(result.send_id) > 0 && result.outcome == SendOutcome::accepted) {
      // The set needs a limit, because no retry comes for a record that was given up or whose partition was
      // revoked. Forgetting a confirm causes at worst a repeat.
      if (confirmed_late_.size() == max_confirmed_late_) confirmed_late_.erase(confirmed_late_.begin());
      confirmed_late_.insert(result.send_id);
    }
  }
  if (!deadlines_.empty() && now >= next_timeout_check_) fail_timed_out(now, results);
  return results;
}

void Sink::fail_timed_out(SteadyTime now, std::vector<core::SendResult>& results) {
  io_thread_.look_for_stuck_call(now);
  const IoThread::Unavailability cause = io_thread_.unavailability();
  const std::string reason = cause.reason.empty() ? "the broker did not confirm it in time" : cause.reason;
  const SendOutcome outcome = cause.says_not_now ? SendOutcome::deferred : SendOutcome::failed;
  const auto has_timed_out = [&](const SendId& send_id) { return deadlines_.at(send_id) <= now; };
  // A message that has only waited behind others, for a channel or for room in the socket, has not failed.
  const bool is_behind_others = cause.reason.empty() && io_thread_.awaits_confirms();
  for (const SendId& send_id : io_thread_.remove_queued(has_timed_out)) {
    results.push_back({send_id, is_behind_others ? SendOutcome::requeued : outcome, reason});
    deadlines_.erase(send_id);
  }
  for (const auto& [send_id, deadline] : io_thread_.take_extended_deadlines()) {
    if (const auto send = deadlines_.find(send_id); send != deadlines_.end())
      send->second = std::max(send->second, deadline);
  }
  next_timeout_check_ = now + timeout_;
  std::erase_if(deadlines_, [&](const auto& send) {
    const auto& [send_id, deadline] = send;
    if (deadline > now) {
      next_timeout_check_ = std::min(next_timeout_check_, deadline);
      return false;
    }
    results.push_back({send_id, outcome, reason});
    awaiting_earlier_.erase(send_id);
    timed_out_.insert(send_id);
    return true;
  });
}

void Sink::cancel_sends() {
  for (const SendId& send_id : io_thread_.remove_queued([](const SendId&) { return true; })) {
    result_queue_.post({send_id, SendOutcome::requeued});
  }
}

std::optional<Duration> Sink::time_to_poll(SteadyTime now) const {
  return deadlines_.empty() ? std::nullopt : std::optional{next_timeout_check_ - now};
}

}  // namespace tarry::sinks::amqp
