#include "engine/kafka/fetch_tuner.hpp"

#include <string>
#include <utility>

#include "engine/kafka/client.hpp"

namespace tarry::kafka {
namespace {

using std::chrono::milliseconds;

constexpr std::int16_t fetch_api = 1;
constexpr const char* fetch_interceptor = "tarry-fetch-tuner";
constexpr std::size_t bytes_between_samples = std::size_t{16} << 10U;
constexpr Duration busy_for = std::chrono::seconds{10};

std::size_t number_property(const rd_kafka_conf_t& conf, const char* name) {
  return std::stoul(property(conf, name).value_or("0"));
}

/// librdkafka has no call for this. But these two properties are plain numbers, which it reads anew from the
/// client's configuration for each Fetch.
void set_while_running(rd_kafka_t& client, const char* name, std::size_t value) {
  set_properties(*const_cast<rd_kafka_conf_t*>(rd_kafka_conf(&client)), {{name, std::to_string(value)}});
}

}  // namespace

void FetchTuner::attach(rd_kafka_conf_t& conf, std::optional<Duration> idle_wait) {
  size_ = {number_property(conf, "fetch.max.bytes"),
           1024 * number_property(conf, "queued.max.messages.kbytes")};
  applied_size_ = size_.bytes();
  // librdkafka would derive its limit on a response from the first size.
  if (number_property(conf, "receive.message.max.bytes") < number_property(conf, "fetch.max.bytes") + 512)
    set_properties(conf, {{"receive.message.max.bytes",
                           std::to_string(number_property(conf, "fetch.max.bytes") + 512)}});
  set_properties(conf, {{"fetch.max.bytes", std::to_string(applied_size_)}});
  applied_wait_ = short_wait_ = milliseconds{number_property(conf, "fetch.wait.max.ms")};
  idle_wait_ = idle_wait;

  static constexpr auto on_response = [](rd_kafka_t*, int, const char*, std::int32_t, std::int16_t api,
                                         std::int16_t, std::int32_t, std::size_t size, std::int64_t,
                                         rd_kafka_resp_err_t, void* responses) {
    Responses& shared = *static_cast<Responses*>(responses);
    if (api == fetch_api) {
      shared.total_bytes += size;
      shared.largest_bytes = std::max(shared.largest_bytes.load(), size);
    }
    return RD_KAFKA_RESP_ERR_NO_ERROR;
  };
  rd_kafka_conf_interceptor_add_on_new(
      &conf, fetch_interceptor,
      [](rd_kafka_t* client, const rd_kafka_conf_t*, void* responses, char*, std::size_t) {
        return rd_kafka_interceptor_add_on_response_received(client, fetch_interceptor, on_response,
                                                             responses);
      },
      responses_.get());
}

void FetchTuner::on_polled(rd_kafka_t& client, rd_kafka_queue_t& queue, const rd_kafka_message_t& message) {
  ++polled_records_;
  polled_bytes_ += message.key_len + message.len;
  if (polled_bytes_ < next_sample_at_) return;
  next_sample_at_ = polled_bytes_ + bytes_between_samples;
  const std::size_t queued_bytes = rd_kafka_queue_length(&queue) * (polled_bytes_ / polled_records_);
  most_queued_bytes_ = std::max(most_queued_bytes_, queued_bytes);
  size_.on_queued(queued_bytes, responses_->largest_bytes);
  apply_size(client);
}

void FetchTuner::on_drained(rd_kafka_t& client, std::size_t partitions, bool has_paused_partitions,
                            SteadyTime now) {
  if (has_paused_partitions) busy_until_ = now + busy_for;
  // A response is counted before its records are queued, so an empty queue alone says nothing about it.
  if (std::exchange(polled_records_, 0) > 0) {
    const std::size_t wire_bytes = responses_->total_bytes.exchange(0);
    const std::size_t decompressed_bytes =
        std::max(std::exchange(polled_bytes_, 0), std::exchange(most_queued_bytes_, 0));
    next_sample_at_ = 0;
    if (responses_->largest_bytes.exchange(0) >= applied_size_ / 2 && wire_bytes > 0) {
      busy_until_ = now + busy_for;
      size_.on_full_responses(wire_bytes, decompressed_bytes);
      apply_size(client);
    }
  } else if (responses_->largest_bytes < applied_size_ / 2) {
    responses_->total_bytes = 0;  // Empty responses would make the next records seem to compress less.
  }
  if (!idle_wait_) return;
  if (const Duration wait = now < busy_until_ ? busy_wait(partitions) : *idle_wait_;
      std::exchange(applied_wait_, wait) != wait)
    set_while_running(client, "fetch.wait.max.ms", static_cast<std::size_t>(wait / milliseconds{1}));
}

Duration FetchTuner::busy_wait(std::size_t partitions) const {
  constexpr std::int64_t usual_partitions = 16;
  constexpr Duration shortest = milliseconds{50};
  const Duration scaled =
      short_wait_ * usual_partitions / std::max(static_cast<std::int64_t>(partitions), usual_partitions);
  return std::max(scaled, std::min(shortest, short_wait_));
}

void FetchTuner::apply_size(rd_kafka_t& client) {
  if (std::exchange(applied_size_, size_.bytes()) != size_.bytes())
    set_while_running(client, "fetch.max.bytes", applied_size_);
}

}  // namespace tarry::kafka
