#include "engine/sinks/http/sink.hpp"

#include <utility>

#include "engine/sinks/escape.hpp"

namespace tarry::sinks::http {
namespace {

// libcurl wakes sooner for its own time-outs.
constexpr int longest_sleep_ms = 60'000;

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
      worker_{&Sink::work, this} {}

Sink::~Sink() {
  {
    const std::lock_guard lock{mutex_};
    closing_ = true;
  }
  curl_multi_wakeup(multi_.get());
  worker_.join();
}

void Sink::send(core::Send send, SteadyTime /*now*/) {
  const std::lock_guard lock{mutex_};
  waiting_.push_back(std::move(send));
  if (waiting_.size() == 1) curl_multi_wakeup(multi_.get());
}

void Sink::work() {
  for (;;) {
    std::vector<core::Send> sends;
    {
      const std::lock_guard lock{mutex_};
      if (closing_) return;
      sends.swap(waiting_);
    }
    for (core::Send& send : sends) start(std::move(send));
    int running = 0;
    curl_multi_perform(multi_.get(), &running);
    collect();
    curl_multi_poll(multi_.get(), nullptr, 0, longest_sleep_ms, nullptr);
  }
}

void Sink::start(core::Send send) {
  const SendId send_id = send.id;
  try {
    auto transfer = std::make_unique<Transfer>(multi_.get(), route_, std::move(send));
    CURL* handle = transfer->handle();
    transfers_.emplace(handle, std::move(transfer));
  } catch (const EncodingError& error) {
    result_queue_.post({send_id, core::SendOutcome::refused, error.what()});
  }
}

void Sink::collect() {
  int left = 0;
  while (const CURLMsg* ended = curl_multi_info_read(multi_.get(), &left)) {
    const auto transfer = transfers_.extract(ended->easy_handle);
    result_queue_.post(transfer.mapped()->result(ended->data.result));
  }
}

}  // namespace tarry::sinks::http
