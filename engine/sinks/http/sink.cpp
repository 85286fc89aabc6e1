#include "engine/sinks/http/sink.hpp"

#include <algorithm>
#include <utility>

#include "engine/sinks/encoding_error.hpp"

namespace tarry::sinks::http {
namespace {

// curl_multi_poll returns sooner than this when a transfer's timeout is due.
constexpr int max_sleep_ms = 60'000;

CURLM* make_multi(const Route& route) {
  static const CURLcode initialised = curl_global_init(CURL_GLOBAL_DEFAULT);
  CURLM* multi = initialised == CURLE_OK ? curl_multi_init() : nullptr;
  if (multi == nullptr) throw std::runtime_error{"libcurl cannot be initialised"};
  curl_multi_setopt(multi, CURLMOPT_MAXCONNECTS, long{route.concurrency});
  return multi;
}

}  // namespace

Sink::Sink(Route route, WakeFn wake)
    : route_{std::move(route)},
      result_queue_{std::move(wake)},
      multi_{make_multi(route_)},
      thread_{&Sink::run, this} {}

Sink::~Sink() {
  {
    const std::lock_guard lock{mutex_};
    closing_ = true;
  }
  curl_multi_wakeup(multi_.get());
  thread_.join();
}

void Sink::send(core::Send&& send, SteadyTime /*now*/) {
  const std::lock_guard lock{mutex_};
  queued_.push_back(std::move(send));
  if (queued_.size() == 1) curl_multi_wakeup(multi_.get());
}

void Sink::run() {
  for (;;) {
    std::vector<core::Send> sends;
    {
      const std::lock_guard lock{mutex_};
      if (closing_) return;
      sends.swap(queued_);
    }
    for (core::Send& send : sends) start(std::move(send));
    int running = 0;
    curl_multi_perform(multi_.get(), &running);
    report_finished();
    curl_multi_poll(multi_.get(), nullptr, 0, max_sleep_ms, nullptr);
  }
}

void Sink::start(core::Send send) {
  const SendId send_id = send.id;
  try {
    transfers_.emplace_back(multi_.get(), connections_, route_, urls_, std::move(send));
  } catch (const EncodingError& error) {
    result_queue_.post({send_id, core::SendOutcome::refused, error.what()});
  }
}

void Sink::report_finished() {
  int messages_left = 0;
  while (const CURLMsg* finished = curl_multi_info_read(multi_.get(), &messages_left)) {
    const auto transfer = std::ranges::find(transfers_, finished->easy_handle, &Transfer::handle);
    // The connection may have died in silence. libcurl would go on using it for HTTP/2, and would try its
    // idle siblings one timeout at a time.
    if (finished->data.result == CURLE_OPERATION_TIMEDOUT && transfer->connections() == connections_)
      connections_ = make_connection_pool();
    result_queue_.post(transfer->result(finished->data.result));
    transfers_.erase(transfer);
  }
}

}  // namespace tarry::sinks::http
