#include "engine/kafka/sink.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include "engine/core/probe.hpp"
#include "engine/core/retry.hpp"
#include "engine/kafka/properties.hpp"

namespace tarry::kafka {
namespace {

using namespace std::chrono_literals;
using core::Outcome;

/// How long the batches may retry before their records are tried one by one, and their attempts counted.
std::optional<Duration> patience_of(const Sink::Settings& settings) {
  const std::optional<Duration> limit = core::time_to_give_up(settings.retry);
  if (!settings.gives_up || !limit) return std::nullopt;
  return std::clamp<Duration>(*limit / 4, 1s, 10s);
}

bool is_too_large(rd_kafka_resp_err_t error) {
  return error == RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE || error == RD_KAFKA_RESP_ERR_RECORD_LIST_TOO_LARGE;
}

Outcome outcome_of(const Channel::Report& report, bool stalled) {
  switch (report.error) {
    case RD_KAFKA_RESP_ERR_NO_ERROR:
      return Outcome::accepted;
    case RD_KAFKA_RESP_ERR__PURGE_QUEUE:
    case RD_KAFKA_RESP_ERR__PURGE_INFLIGHT:
    case RD_KAFKA_RESP_ERR__FATAL:
    case RD_KAFKA_RESP_ERR__UNKNOWN_PARTITION:
      return stalled ? Outcome::stalled : Outcome::returned;
    default:
      if (!report.parcel.send.alone) return Outcome::suspected;
      // Anything else, such as a missing permission, is the target's fault and may be mended.
      const bool records_fault =
          is_too_large(report.error) || report.error == RD_KAFKA_RESP_ERR_INVALID_RECORD;
      return records_fault ? Outcome::refused : Outcome::failed;
  }
}

}  // namespace

Sink::Sink(Settings settings, Properties properties, Doorbell doorbell)
    : settings_{std::move(settings)},
      properties_{std::move(properties)},
      doorbell_{std::move(doorbell)},
      patience_{patience_of(settings_)} {
  open(batches_, {});
}

void Sink::open(Slot& slot, core::SteadyTime now) {
  const auto make = slot.alone ? single_attempt_conf : producer_conf;
  slot.channel = std::make_unique<Channel>(make(settings_.name, settings_.retry, properties_),
                                           settings_.topic, settings_.ordering, doorbell_);
  slot.opened_at = now;
  if (!slot.alone) slot.hasten_at = now;
  slot.reopen_gap = std::clamp<Duration>(2 * slot.reopen_gap, 1ms, 1s);
}

void Sink::send(core::Send send, core::SteadyTime now) {
  submit({std::move(send), now});
  if (!results_.empty()) doorbell_();
}

void Sink::submit(Channel::Parcel parcel) {
  Slot& slot = parcel.send.alone ? singles_ : batches_;
  if (!slot.channel) {
    slot.waiting.push_back(std::move(parcel));
    return;
  }
  const auto labels =
      settings_.labels && parcel.labelled ? settings_.labels(parcel.send) : std::vector<Header>{};
  std::optional<Channel::Report> failure = slot.channel->send(std::move(parcel), labels);
  if (!failure) return;
  barrier_ = true;
  if (failure->error == RD_KAFKA_RESP_ERR__UNKNOWN_PARTITION && slot.channel->follow_growth()) {
    core::count(core::Probe::target_grew);
    conclude(std::move(*failure), false);
  } else {
    take(slot, std::move(*failure));
  }
}

void Sink::recall() {
  for (Slot* slot : {&batches_, &singles_}) {
    if (slot->channel && !slot->channel->idle())
      retire(*slot, "its partitions are moving to another instance");
    for (const Channel::Parcel& parcel : std::exchange(slot->waiting, {})) {
      results_.push_back({parcel.send.ticket, Outcome::returned});
    }
  }
  doorbell_();
}

std::vector<core::Result> Sink::poll(core::SteadyTime now) {
  serve(batches_, now);
  serve(singles_, now);
  if (const auto time = stall_time(); time && now >= *time)
    retire(batches_, "a send is taking too long", true);
  if (batches_.channel && singles_.channel) {
    // A key that has moved to its new partition must not move back.
    const auto [fewer, more] = std::ranges::minmax(
        {&batches_, &singles_}, {}, [](const Slot* slot) { return slot->channel->partitions(); });
    const std::int32_t count = fewer->channel->partitions();
    if (count > 0 && count < more->channel->partitions()) retire(*fewer, "the topic has grown");
  }
  for (Retired& retired : retired_) {
    if (now >= retired.withdraw_at) {
      retired.channel->withdraw();
      retired.gap = std::min<Duration>(1ms + (retired.gap * 5 / 4), 100ms);
      retired.withdraw_at = now + retired.gap;
    }
    for (Channel::Report& report : retired.channel->poll()) conclude(std::move(report), retired.stalled);
  }
  std::erase_if(retired_, [](const Retired& retired) { return retired.channel->idle(); });
  return std::exchange(results_, {});
}

void Sink::serve(Slot& slot, core::SteadyTime now) {
  if (!slot.channel && (!slot.alone || !slot.waiting.empty()) && now >= slot.opened_at + slot.reopen_gap) {
    open(slot, now);
    // One that fails must not be overtaken by those behind it.
    const Channel* opened = slot.channel.get();
    const bool barrier_before = std::exchange(barrier_, false);
    for (Channel::Parcel& parcel : std::exchange(slot.waiting, {})) {
      if (slot.channel.get() == opened && (slot.alone || !barrier_)) {
        submit(std::move(parcel));
      } else {
        results_.push_back({parcel.send.ticket, Outcome::returned});
      }
    }
    barrier_ = barrier_ || barrier_before;
  }
  if (!slot.channel) return;
  if (slot.hasten_at && now >= *slot.hasten_at) {
    slot.channel->hasten();
    const Duration age = now - slot.opened_at;
    slot.hasten_at = age < 500ms ? std::optional{now + 1ms + (age / 2)} : std::nullopt;
  }
  partitions_ = std::max(partitions_, slot.channel->partitions());
  std::vector<Channel::Report> reports = slot.channel->poll();
  if (const std::string error = slot.channel->fatal_error(); !error.empty()) retire(slot, error);
  for (Channel::Report& report : reports) take(slot, std::move(report));
}

void Sink::take(Slot& slot, Channel::Report report) {
  const Outcome outcome = outcome_of(report, false);
  if (outcome == Outcome::accepted || outcome == Outcome::refused) {
    slot.reopen_gap = {};
    slot.hasten_at.reset();
  }
  if (outcome == Outcome::returned || outcome == Outcome::suspected)
    retire(slot, rd_kafka_err2str(report.error));
  conclude(std::move(report), false);
}

void Sink::conclude(Channel::Report report, bool stalled) {
  Channel::Parcel& parcel = report.parcel;
  if (parcel.send.given_up && parcel.send.alone && is_too_large(report.error) && parcel.labelled) {
    spdlog::warn(
        "{}: the dead letter from offset {} of partition {} is too large for {} with its added headers, "
        "and goes without them",
        settings_.name, parcel.send.ticket.offset.value, static_cast<int>(parcel.send.ticket.partition),
        settings_.topic);
    parcel.labelled = false;
    submit(std::move(parcel));
    return;
  }
  const bool accepted = report.error == RD_KAFKA_RESP_ERR_NO_ERROR;
  results_.push_back({parcel.send.ticket, outcome_of(report, stalled),
                      accepted ? "" : rd_kafka_err2str(report.error), report.receipt});
}

void Sink::retire(Slot& slot, const std::string& reason, bool stalled) {
  if (!slot.channel) return;
  spdlog::warn("{}: replacing the producer to {}: {}", settings_.name, settings_.topic, reason);
  slot.channel->withdraw();
  retired_.push_back({std::move(slot.channel), stalled});
  barrier_ = true;
}

std::optional<core::SteadyTime> Sink::stall_time() const {
  if (!patience_ || !batches_.channel || batches_.channel->idle()) return std::nullopt;
  return std::max(batches_.channel->oldest_send(), batches_.opened_at) + *patience_;
}

std::optional<Duration> Sink::time_to_poll(core::SteadyTime now) const {
  std::optional<Duration> wait;
  for (const Retired& retired : retired_) wait = core::sooner(wait, retired.withdraw_at - now);
  if (const auto time = stall_time()) wait = core::sooner(wait, *time - now);
  if (batches_.channel && batches_.hasten_at) wait = core::sooner(wait, *batches_.hasten_at - now);
  for (const Slot* slot : {&batches_, &singles_}) {
    if (slot->channel || (slot->alone && slot->waiting.empty())) continue;
    wait = core::sooner(wait, slot->opened_at + slot->reopen_gap - now);
  }
  return wait;
}

}  // namespace tarry::kafka
