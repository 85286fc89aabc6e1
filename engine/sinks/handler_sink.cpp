#include "engine/sinks/handler_sink.hpp"

#include <utility>

#include "engine/sinks/encoding_error.hpp"

namespace tarry::sinks {

HandlerSink::HandlerSink(std::string topic, Handler handler, WakeFn wake)
    : topic_{std::move(topic)}, handler_{std::move(handler)}, result_queue_{std::move(wake)} {}

HandlerSink::~HandlerSink() {
  {
    const std::lock_guard lock{mutex_};
    closing_ = true;
  }
  changed_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

void HandlerSink::send(core::Send&& send, SteadyTime /*now*/) {
  {
    const std::lock_guard lock{mutex_};
    queued_.push_back(std::move(send));
    if (++in_flight_ > workers_.size()) workers_.emplace_back(&HandlerSink::run_worker, this);
  }
  changed_.notify_one();
}

void HandlerSink::run_worker() {
  for (std::unique_lock lock{mutex_};;) {
    changed_.wait(lock, [this] { return closing_ || !queued_.empty(); });
    if (closing_) return;
    const core::Send send = std::move(queued_.front());
    queued_.pop_front();
    lock.unlock();
    core::SendResult result = call_handler(send);
    lock.lock();
    --in_flight_;
    result_queue_.post(std::move(result));
  }
}

core::SendResult HandlerSink::call_handler(const core::Send& send) const {
  const Record record = send.record->unpack();
  Message message{
      .topic = topic_,
      .partition = static_cast<std::int32_t>(send.id.partition),
      .offset = record.offset.value,
      .key = record.key,
      .value = record.value,
      .headers = record.headers,
      .due = send.due,
  };
  if (record.timestamp) message.timestamp = std::chrono::floor<Timestamp::duration>(*record.timestamp);
  try {
    require_intact_headers(record);
    handler_(message);
    return {send.id, core::SendOutcome::accepted};
  } catch (const EncodingError& error) {
    return {send.id, core::SendOutcome::refused, error.what()};
  } catch (const Reject& refusal) {
    return {send.id, core::SendOutcome::refused, refusal.what()};
  } catch (const std::exception& error) {
    return {send.id, core::SendOutcome::failed, error.what()};
  } catch (...) {
    return {send.id, core::SendOutcome::failed, "the handler threw something other than a std::exception"};
  }
}

}  // namespace tarry::sinks
