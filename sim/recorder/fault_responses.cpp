#include "sim/recorder/fault_responses.hpp"

#include <initializer_list>

namespace tarry::sim {
namespace {

template <typename T>
T one_of(Random& random, std::initializer_list<T> options) {
  return options.begin()[random.below(options.size())];
}

}  // namespace

receivers::AmqpResponse amqp_response(const Fault* fault, Random& random) {
  using enum receivers::AmqpResponse::Kind;
  if (fault == nullptr) return {};
  // Stopping a whole channel or connection fails other records too, so only a fault that affects every record
  // may.
  const bool spares_some = fault->key || fault->over || fault->probability < 1;
  switch (fault->mode) {
    case SinkFailure::error:
      if (spares_some || random.chance(0.9)) return {one_of(random, {nack, unroutable})};
      return {one_of(random, {no_exchange, shut_down})};
    case SinkFailure::timeout:
      return {spares_some ? never_confirm : one_of(random, {never_confirm, go_silent, block}), fault->end()};
    case SinkFailure::ack_lost:
      return {fault->key ? enqueue_and_hang_up : one_of(random, {enqueue_and_hang_up, enqueue_and_crash})};
    case SinkFailure::reject:
      break;
  }
  return {too_large};
}

receivers::HttpResponse http_response(const Fault* fault, Random& random) {
  using enum receivers::HttpResponse::Kind;
  if (fault == nullptr) return {answer, one_of(random, {200, 202, 204})};
  switch (fault->mode) {
    case SinkFailure::error:
      if (random.chance(0.1)) return {hang_up};
      return {answer, one_of(random, {307, 401, 403, 404, 405, 408, 409, 410, 415, 429, 500, 502, 503})};
    case SinkFailure::timeout:
      return {stay_silent};
    case SinkFailure::ack_lost:
      return {accept_and_hang_up};
    case SinkFailure::reject:
      break;
  }
  return {answer, one_of(random, {400, 413, 422})};
}

}  // namespace tarry::sim
