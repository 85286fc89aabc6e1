#include "sim/workload/generator.hpp"

#include <algorithm>

#include "sim/scenario/route_targets.hpp"
#include "sim/workload/payload.hpp"

namespace tarry::sim {
namespace {

using std::chrono::milliseconds;

/// How long before its first record a producer connects.
constexpr Duration time_to_connect = std::chrono::seconds{10};

/// 64-bit FNV-1a.
std::uint64_t fnv1a(std::string_view bytes) {
  constexpr std::uint64_t offset_basis = 14'695'981'039'346'656'037U;
  constexpr std::uint64_t prime = 1'099'511'628'211U;
  std::uint64_t hash = offset_basis;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * prime;
  return hash;
}

}  // namespace

Generator::Generator(WorkloadContext& context)
    : context_{&context}, header_format_{schedule_of(context.workload->topic, *context.scenario)} {}

void Generator::run(const std::function<void()>& run_producer) {
  const auto run_until = [&](Instant pause_at) {
    pause_at_ = pause_at;
    if (is_done()) return;
    context_->sleep_until(next_time() - time_to_connect);
    run_producer();
  };
  for (const Fault* fault : recreations_of(context_->workload->topic, *context_->scenario)) {
    run_until(fault->at);
    context_->pause_for(*fault);
  }
  run_until(never);
}

Instant Generator::next_time() const {
  const Workload& workload = *context_->workload;
  const Instant time = std::min(index_ < workload.records ? workload.send_time(index_) : never,
                                cancels_.empty() ? never : cancels_.begin()->first);
  return time < pause_at_ ? time : never;
}

Operation Generator::next() {
  const Workload& workload = *context_->workload;
  const Instant sent = context_->now();
  ++unacknowledged_;
  Operation operation{.record = {}, .event = {.topic = workload.topic, .sent = sent}};
  if (!cancels_.empty() && cancels_.begin()->first == next_time()) {
    const PendingSchedule pending = std::move(cancels_.extract(cancels_.begin()).mapped());
    operation.record = make_cancel(header_format_, pending.key, pending.schedule_id, pending.id);
    operation.is_cancel = true;
    operation.cancel_target = pending.id;
  } else if (const TrafficCapture::Entry* entry = captured_entry();
             entry != nullptr && entry->schedule.is_cancel) {
    ++index_;
    operation.is_cancel = true;
    operation.cancel_target = end_captured_schedule(*entry);
    operation.record =
        make_cancel(header_format_, entry->record.key, entry->schedule.id, operation.cancel_target);
  } else {
    operation.event.id = static_cast<props::RecordId>(static_cast<std::int64_t>(context_->first_id) + index_);
    operation.record = make_record(workload, index_++, operation.event.id, context_->random,
                                   context_->scenario->command ? Content::text : Content::bytes);
    if (workload.outputs != 1) operation.event.outputs = workload.outputs;
    operation.event.key = operation.record.key;
  }
  operation.event.timestamp =
      std::chrono::floor<milliseconds>(sent - workload.skew + context_->random.up_to(2 * workload.skew));
  if (header_format_ != Schedule::none && !operation.is_cancel) {
    if (workload.capture) {
      replay_schedule(operation, workload.capture->entries.at(static_cast<std::size_t>(index_ - 1)));
    } else {
      make_schedule(operation);
    }
  }
  operation.event.fingerprint = fingerprint_of(operation.record);
  operation.event.bytes = operation.record.size();
  return operation;
}

void Generator::make_schedule(Operation& operation) {
  const Workload& workload = *context_->workload;
  Random& random = context_->random;
  props::Produced& event = operation.event;
  if (!workload.delay || random.chance(workload.garbled)) {
    make_unreadable(operation.record, header_format_, workload.delay.has_value(), random);
    // An attempt to replace a schedule can be garbled too. The good schedule must then stay.
    if (header_format_ != Schedule::tarry) return;
    if (const auto earlier = replaceable_.extract(event.key))
      operation.record.headers.push_back({"tarry-id", earlier.mapped().schedule_id});
    return;
  }
  ScheduleSpec spec =
      set_due_time(event, workload.delay->min + random.up_to(workload.delay->max - workload.delay->min));
  const Instant due = spec.due - context_->wall_at_start;

  // A cancel reaches its schedule's partition only by having the same key. Some partitioners treat an empty
  // key as no key. In etf1 the schedule id is the key, so there is always one.
  const bool can_be_cancelled = header_format_ == Schedule::etf1 ||
                                (header_format_ == Schedule::tarry && !event.key.value_or("").empty());
  if (can_be_cancelled) {
    operation.schedule_id = "id-" + std::to_string(static_cast<std::uint64_t>(event.id));
    const auto earlier = replaceable_.find(event.key);
    if (random.chance(workload.replace) && earlier != replaceable_.end() &&
        earlier->second.due > event.sent) {
      operation.schedule_id = earlier->second.schedule_id;
      operation.cancel_target = earlier->second.id;
      replaceable_.erase(earlier);
    }
    if (random.chance(workload.cancel) && due > event.sent)
      operation.cancel_at = event.sent + random.up_to((due - event.sent) * 19 / 20 + workload.cancel_late);
  }
  spec.id = operation.schedule_id;
  spec.replaces = operation.cancel_target;
  add_schedule(operation.record, spec, random);
}

ScheduleSpec Generator::set_due_time(props::Produced& event, Duration delay) const {
  delay = std::chrono::ceil<milliseconds>(delay);
  ScheduleSpec spec{.header_format = header_format_,
                    .id = {},
                    .due = context_->wall_at_start + event.timestamp + delay,
                    .topic = target_topic_for(event.key)};
  if (header_format_ == Schedule::etf1) spec.due = std::chrono::ceil<std::chrono::seconds>(spec.due);
  // The ordered producer chooses the timestamp itself, so a delay from the timestamp would give another due
  // time.
  if (context_->workload->producer != ProducerKind::tarry) spec.delay = delay;
  event.due = spec.due - context_->wall_at_start;
  return spec;
}

const TrafficCapture::Entry* Generator::captured_entry() const {
  const auto& capture = context_->workload->capture;
  return capture ? &capture->entries.at(static_cast<std::size_t>(index_)) : nullptr;
}

Generator::ScheduleName Generator::name_of(const TrafficCapture::Entry& entry) const {
  return {header_format_ == Schedule::etf1 ? Bytes{} : entry.record.key, entry.schedule.id};
}

std::optional<props::RecordId> Generator::end_captured_schedule(const TrafficCapture::Entry& entry) {
  const auto earlier = captured_schedules_.extract(name_of(entry));
  return earlier ? std::optional{earlier.mapped()} : std::nullopt;
}

void Generator::replay_schedule(Operation& operation, const TrafficCapture::Entry& entry) {
  if (!entry.schedule.delay) {
    make_unreadable(operation.record, header_format_, /*garbled=*/false, context_->random);
    return;
  }
  ScheduleSpec spec = set_due_time(operation.event, *entry.schedule.delay);
  spec.id = entry.schedule.id;
  if (!spec.id.empty()) {
    spec.replaces = operation.cancel_target = end_captured_schedule(entry);
    captured_schedules_.emplace(name_of(entry), operation.event.id);
  }
  add_schedule(operation.record, spec, context_->random);
}

// A key that changed its topic would wait for its earlier sends each time, and so be late by design.
std::string Generator::target_topic_for(const Bytes& key) const {
  const std::vector<Route>& routes = context_->scenario->config.routes;
  const std::string& source = context_->workload->topic;
  if (std::ranges::count(routes, source, &Route::from) > 1) return {};
  std::vector<std::string> topics = delivery_topics(*std::ranges::find(routes, source, &Route::from));
  topics.emplace_back();
  return topics[fnv1a(key.value_or("")) % topics.size()];
}

void Generator::acknowledged(Operation operation) {
  --unacknowledged_;
  props::Produced& event = operation.event;
  event.t = context_->now();
  if (operation.cancel_target) context_->write(props::Cancelled{event.t, *operation.cancel_target});
  if (operation.is_cancel) return;
  if (!operation.schedule_id.empty()) {
    PendingSchedule pending{event.id, event.key, std::move(operation.schedule_id), event.due.value_or(never)};
    if (operation.cancel_at) {
      cancels_.emplace(*operation.cancel_at, std::move(pending));
    } else if (context_->workload->replace > 0) {
      replaceable_.insert_or_assign(event.key, std::move(pending));
    }
  }
  context_->write(event);
}

}  // namespace tarry::sim
