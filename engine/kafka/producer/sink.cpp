#include "engine/kafka/producer/sink.hpp"

#include <algorithm>
#include <utility>

#include "engine/base/probe.hpp"
#include "engine/core/dispatch/retry.hpp"
#include "engine/kafka/properties.hpp"
#include "engine/os/log.hpp"

namespace tarry::kafka {
namespace {

using namespace std::chrono_literals;
using core::SendOutcome;

/// How long the batches may retry before their records are tried one by one, and their attempts counted.
std::optional<Duration> patience_of(const Destination& destination) {
  const std::optional<Duration> limit = core::time_to_give_up(destination.retry);
  if (!destination.gives_up || !limit) return std::nullopt;
  return std::clamp<Duration>(*limit / 4, 1s, 10s);
}

}  // namespace

Sink::Sink(Destination destination, Properties properties, WakeFn wake)
    : destination_{std::move(destination)},
      properties_{std::move(properties)},
      wake_{std::move(wake)},
      patience_{patience_of(destination_)} {
  open(batches_, {});
}

void Sink::open(Slot& slot, SteadyTime now) {
  const auto make = slot.isolated ? single_attempt_conf : producer_conf;
  slot.channel = std::make_unique<ProducerClient>(make(destination_.name, destination_.retry, properties_),
                                                  destination_, topics_of(destination_), wake_);
  slot.opened_at = now;
  if (!slot.isolated) slot.hasten_at = now;
  slot.reopen_gap = std::clamp<Duration>(2 * slot.reopen_gap, 1ms, 1s);
}

void Sink::send(core::Send send, SteadyTime now) { submit({std::move(send), now}); }

void Sink::submit(ProducerRecord producer_record) {
  Slot& slot = producer_record.send.isolated ? singles_ : batches_;
  if (slot.channel) {
    slot.channel->send(std::move(producer_record));
  } else {
    slot.waiting.push_back(std::move(producer_record));
  }
}

void Sink::cancel_sends() {
  for (Slot* slot : {&batches_, &singles_}) {
    if (slot->channel && !slot->channel->idle())
      retire(*slot, "its partitions are moving to another instance");
    for (const ProducerRecord& producer_record : std::exchange(slot->waiting, {})) {
      results_.push_back({producer_record.send.id, SendOutcome::requeued});
    }
  }
  wake_();
}

std::vector<core::SendResult> Sink::poll(SteadyTime now) {
  serve(batches_, now);
  serve(singles_, now);
  if (const auto time = stall_time(); time && now >= *time)
    retire(batches_, "a send is taking too long", true);
  if (batches_.channel && singles_.channel) {
    // A key that has moved to its new partition must not move back.
    if (batches_.channel->lags(*singles_.channel)) {
      retire(batches_, "the topic has grown");
    } else if (singles_.channel->lags(*batches_.channel)) {
      retire(singles_, "the topic has grown");
    }
  }
  for (Retired& retired : retired_) {
    if (now >= retired.withdraw_at) {
      retired.channel->withdraw();
      retired.gap = std::min<Duration>(1ms + (retired.gap * 5 / 4), 100ms);
      retired.withdraw_at = now + retired.gap;
    }
    for (DeliveryReport& report : retired.channel->poll()) conclude(std::move(report), retired.stalled);
  }
  std::erase_if(retired_, [](const Retired& retired) { return retired.channel->idle(); });
  return std::exchange(results_, {});
}

void Sink::serve(Slot& slot, SteadyTime now) {
  if (!slot.channel && (!slot.isolated || !slot.waiting.empty()) && now >= slot.opened_at + slot.reopen_gap) {
    open(slot, now);
    for (ProducerRecord& producer_record : std::exchange(slot.waiting, {}))
      submit(std::move(producer_record));
  }
  if (!slot.channel) return;
  if (slot.hasten_at && now >= *slot.hasten_at) {
    slot.channel->hasten();
    const Duration age = now - slot.opened_at;
    slot.hasten_at = age < 500ms ? std::optional{now + 1ms + (age / 2)} : std::nullopt;
  }
  partitions_ = std::max(partitions_, slot.channel->partitions());
  std::vector<DeliveryReport> reports = slot.channel->poll();
  fit_batches(reports, properties_);
  if (const std::string error = slot.channel->fatal_error(); !error.empty()) retire(slot, error);
  results_.reserve(results_.size() + reports.size());
  for (DeliveryReport& report : reports) {
    const SendOutcome outcome = outcome_of(report);
    if (outcome == SendOutcome::accepted || outcome == SendOutcome::refused) {
      slot.reopen_gap = {};
      slot.hasten_at.reset();
    } else if (outcome != SendOutcome::failed) {
      const bool grown = report.error == RD_KAFKA_RESP_ERR__UNKNOWN_PARTITION;
      count_probe(Probe::target_grew, grown);
      retire(slot, grown ? "the topic has grown" : rd_kafka_err2str(report.error));
    }
    conclude(std::move(report), false);
  }
}

void Sink::conclude(DeliveryReport report, bool stalled) {
  if (should_go_bare(report, destination_.name)) {
    report.producer_record.bare = true;
    submit(std::move(report.producer_record));
    return;
  }
  const SendOutcome outcome = outcome_of(report);
  results_.push_back({report.producer_record.send.id,
                      stalled && outcome == SendOutcome::requeued ? SendOutcome::stalled : outcome,
                      outcome == SendOutcome::accepted ? "" : rd_kafka_err2str(report.error),
                      report.metadata});
}

void Sink::retire(Slot& slot, const std::string& reason, bool stalled) {
  if (!slot.channel) return;
  log::warn("{}: replacing the producer to {}: {}", destination_.name, destination_.topic, reason);
  slot.channel->withdraw();
  retired_.push_back({std::move(slot.channel), stalled});
  barrier_ = true;
}

std::optional<SteadyTime> Sink::stall_time() const {
  const auto oldest = batches_.channel ? batches_.channel->oldest_send() : std::nullopt;
  if (!patience_ || !oldest) return std::nullopt;
  return std::max(*oldest, batches_.opened_at) + *patience_;
}

std::optional<Duration> Sink::time_to_poll(SteadyTime now) const {
  if (batches_.channel && batches_.channel->wants_poll()) return Duration::zero();
  std::optional<Duration> wait;
  for (const Retired& retired : retired_) wait = sooner(wait, retired.withdraw_at - now);
  if (const auto time = stall_time()) wait = sooner(wait, *time - now);
  if (batches_.channel && batches_.hasten_at) wait = sooner(wait, *batches_.hasten_at - now);
  for (const Slot* slot : {&batches_, &singles_}) {
    if (slot->channel || (slot->isolated && slot->waiting.empty())) continue;
    wait = sooner(wait, slot->opened_at + slot->reopen_gap - now);
  }
  return wait;
}

}  // namespace tarry::kafka
