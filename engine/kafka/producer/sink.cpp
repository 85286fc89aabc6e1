#include "engine/kafka/producer/sink.hpp"

#include <algorithm>
#include <utility>

#include "engine/base/probe.hpp"
#include "engine/core/dispatch/retry.hpp"
#include "engine/kafka/leader_epoch.hpp"
#include "engine/kafka/properties.hpp"
#include "engine/os/log.hpp"

namespace tarry::kafka {
namespace {

using namespace std::chrono_literals;
using core::SendOutcome;

constexpr const char* partition_count_changed = "the partition count has changed";
constexpr Duration max_stall_timeout = 10s;
/// A new producer connects, and asks for metadata and for a producer id, before it can send.
constexpr int round_trips_to_start = 10;

/// Without leader epochs, librdkafka can get two Metadata responses in the wrong order, and then write to a
/// former leader for ever. A producer that has got nowhere for this long is replaced.
constexpr Duration former_leader_timeout = 30s;
/// A former leader that has gone for good gives no answers, and so looks like a slow network.
constexpr Duration longest_wait_for_answers = 10min;

/// How long librdkafka may retry a batch. After that its records are sent in isolation, where their attempts
/// count against the retry limit. Empty if the engine never gives up.
std::optional<Duration> stall_timeout_of(const Destination& destination) {
  const std::optional<Duration> limit = core::time_to_give_up(destination.retry);
  if (!destination.gives_up || !limit) return std::nullopt;
  return std::clamp<Duration>(*limit / 4, 1s, max_stall_timeout);
}

}  // namespace

Sink::Sink(Destination destination, Properties properties, WakeFn wake)
    : destination_{std::move(destination)},
      properties_{std::move(properties)},
      wake_{std::move(wake)},
      stall_timeout_{stall_timeout_of(destination_)},
      deferrals_{timeouts(properties_).request} {
  open(batching_, {});
}

void Sink::open(ProducerSlot& slot, SteadyTime now) {
  const auto make = slot.isolated ? single_attempt_conf : producer_conf;
  Conf conf = make(destination_.name, destination_.retry, properties_);
  if (slot.compresses) conf = compressing(std::move(conf));
  if (!slot.isolated && destination_.avoids_repeats) answers_.attach(*conf);
  slot.producer = std::make_unique<ProducerClient>(std::move(conf), destination_, topics_of(destination_),
                                                   deferrals_, wake_);
  slot.opened_at = now;
  if (!slot.isolated) slot.request_metadata_at = now;
  slot.reopen_backoff = std::clamp<Duration>(2 * slot.reopen_backoff, 1ms, 1s);
}

void Sink::send(core::Send&& send, SteadyTime now) { submit({std::move(send), now}); }

void Sink::submit(ProducerRecord&& producer_record) {
  ProducerSlot& alone = producer_record.needs_compression ? compressing_ : isolated_;
  ProducerSlot& slot = producer_record.send.isolated ? alone : batching_;
  if (slot.producer) {
    slot.producer->send(std::move(producer_record));
  } else {
    slot.waiting.push_back(std::move(producer_record));
  }
}

void Sink::flush(SteadyTime now) {
  if (batching_.producer) batching_.producer->flush(ProducerClient::Flush::if_quiet, now);
}

void Sink::cancel_sends() {
  for (ProducerSlot* slot : slots()) {
    if (slot->producer && !slot->producer->idle())
      retire(*slot, RetireCause::other, "its sends are called back, for a hand-over, a cancel or a command");
    for (const ProducerRecord& producer_record : std::exchange(slot->waiting, {})) {
      results_.push_back({producer_record.send.id, SendOutcome::requeued});
    }
  }
  wake_();
}

void Sink::replace_producers() {
  for (ProducerSlot* slot : slots()) retire(*slot, RetireCause::other, "a topic is new to the route");
  wake_();
}

std::vector<core::SendResult> Sink::poll(SteadyTime now) {
  for (ProducerSlot* slot : slots()) poll_slot(*slot, now);
  if (const auto time = stall_deadline(now); time && now >= *time)
    retire(batching_, stall_timeout_ ? RetireCause::stall : RetireCause::other, "a send is taking too long");
  retire_producers_behind_a_growth();
  for (RetiredProducer& retired : retired_) {
    if (now >= retired.next_purge_at) {
      if (!drains(retired)) retired.producer->purge();
      retired.purge_interval = std::min<Duration>(1ms + (retired.purge_interval * 5 / 4), 100ms);
      retired.next_purge_at = now + retired.purge_interval;
    }
    for (DeliveryReport& report : retired.producer->poll())
      handle_report(std::move(report), retired.cause == RetireCause::stall, now);
  }
  std::erase_if(retired_, [](const RetiredProducer& retired) { return retired.producer->idle(); });
  return std::exchange(results_, {});
}

// Every producer must know of an expansion, or a moved key could go back to its old partition.
void Sink::retire_producers_behind_a_growth() {
  for (ProducerSlot* slot : slots()) {
    const auto is_ahead = [&](const ProducerSlot* other) {
      return other != slot && other->producer &&
             slot->producer->knows_fewer_partitions_than(*other->producer);
    };
    if (slot->producer && std::ranges::any_of(slots(), is_ahead))
      retire(*slot, RetireCause::growth, partition_count_changed);
  }
}

void Sink::poll_slot(ProducerSlot& slot, SteadyTime now) {
  if (!slot.producer && (!slot.isolated || !slot.waiting.empty()) &&
      now >= slot.opened_at + slot.reopen_backoff) {
    open(slot, now);
    for (ProducerRecord& producer_record : std::exchange(slot.waiting, {}))
      submit(std::move(producer_record));
  }
  if (!slot.producer) return;
  if (slot.request_metadata_at && now >= *slot.request_metadata_at) {
    slot.producer->request_metadata();
    const Duration age = now - slot.opened_at;
    slot.request_metadata_at = age < 500ms ? std::optional{now + 1ms + (age / 2)} : std::nullopt;
  }
  partitions_ = std::max(partitions_, slot.producer->partitions());
  const std::span<DeliveryReport> reports = slot.producer->poll();
  shrink_batch_size(reports, properties_);
  if (const std::string error = slot.producer->fatal_error(); !error.empty())
    retire(slot, RetireCause::other, error);
  results_.reserve(results_.size() + reports.size());
  for (DeliveryReport& report : reports) {
    const SendOutcome outcome = outcome_of(report);
    if (outcome == SendOutcome::accepted || outcome == SendOutcome::refused) {
      slot.reopen_backoff = {};
      slot.request_metadata_at.reset();
    } else if (outcome < SendOutcome::deferred ||
               (report.error == RD_KAFKA_RESP_ERR_NOT_LEADER_FOR_PARTITION && !has_leader_epochs())) {
      const bool grown = report.error == RD_KAFKA_RESP_ERR__UNKNOWN_PARTITION;
      count_probe(Probe::target_grew, grown);
      retire(slot, grown ? RetireCause::growth : RetireCause::other,
             grown ? partition_count_changed : rd_kafka_err2str(report.error));
    }
    handle_report(std::move(report), false, now);
  }
}

void Sink::handle_report(DeliveryReport&& report, bool stalled, SteadyTime now) {
  if (!report.producer_record.send.isolated && blames_a_record(report)) batching_.reopen_backoff = {};
  if (is_too_large_alone(report) && !std::exchange(report.producer_record.needs_compression, true)) {
    submit(std::move(report.producer_record));
    return;
  }
  if (should_resend_without_headers(report, destination_.name)) {
    report.producer_record.omit_headers = true;
    submit(std::move(report.producer_record));
    return;
  }
  SendOutcome outcome = outcome_of(report);
  if (outcome == SendOutcome::failed && is_unanswered(report.error) && deferrals_.explain_silence_at(now))
    outcome = SendOutcome::deferred;
  if (outcome == SendOutcome::accepted && (stalled || report.producer_record.send.isolated)) {
    start_up_time_ =
        std::min(round_trips_to_start * (now - report.producer_record.sent_at), max_stall_timeout);
  }
  results_.push_back({.send_id = report.producer_record.send.id,
                      .outcome = stalled && outcome == SendOutcome::requeued ? SendOutcome::stalled : outcome,
                      .metadata = report.metadata});
  if (outcome != SendOutcome::accepted) results_.back().reason = rd_kafka_err2str(report.error);
  report.producer_record.send.record.reset();  // The route can then reuse its memory.
}

void Sink::retire(ProducerSlot& slot, RetireCause cause, const std::string& reason) {
  if (!slot.producer) return;
  log::warn("{}: replacing the producer to {}: {}", destination_.name, destination_.topic, reason);
  retired_.push_back({std::move(slot.producer), cause});
  if (!drains(retired_.back())) retired_.back().producer->purge();
  ordering_reset_ = true;
}

// Under a retry limit, librdkafka may not retry for ever.
bool Sink::drains(const RetiredProducer& retired) const {
  return retired.cause == RetireCause::growth && destination_.avoids_repeats && !stall_timeout_ &&
         retired.producer->fatal_error().empty();
}

std::optional<SteadyTime> Sink::stall_deadline(SteadyTime now) const {
  const auto oldest = batching_.producer ? batching_.producer->oldest_send() : std::nullopt;
  if (!oldest || (!stall_timeout_ && has_leader_epochs())) return std::nullopt;
  const SteadyTime start =
      std::max({*oldest, batching_.opened_at + start_up_time_, deferrals_.throttled_until()});
  if (stall_timeout_) return start + *stall_timeout_;
  // A new producer would repeat a batch whose answer was lost. So its retries first have to be refused too.
  const SteadyTime answered_since = std::min(answers_.answered_since(), now);
  return std::clamp(answered_since, start, start + longest_wait_for_answers) + former_leader_timeout;
}

std::optional<Duration> Sink::time_to_poll(SteadyTime now) const {
  std::optional<Duration> wait;
  for (const RetiredProducer& retired : retired_) wait = sooner(wait, retired.next_purge_at - now);
  if (const auto time = stall_deadline(now)) wait = sooner(wait, *time - now);
  if (batching_.producer && batching_.request_metadata_at)
    wait = sooner(wait, *batching_.request_metadata_at - now);
  for (const ProducerSlot* slot : {&batching_, &isolated_, &compressing_}) {
    if (slot->producer || (slot->isolated && slot->waiting.empty())) continue;
    wait = sooner(wait, slot->opened_at + slot->reopen_backoff - now);
  }
  return wait;
}

}  // namespace tarry::kafka
