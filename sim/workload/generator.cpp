#include "sim/workload/generator.hpp"

#include <algorithm>

#include "engine/base/hash.hpp"
#include "sim/scenario/route_targets.hpp"
#include "sim/workload/payload.hpp"
#include "sim/workload/schedules.hpp"

namespace tarry::sim {

using std::chrono::milliseconds;

Generator::Generator(WorkloadContext& context)
    : context_{&context}, dialect_{schedule_of(context.workload->topic, *context.scenario)} {}

Instant Generator::next_time() const {
  const Workload& workload = *context_->workload;
  return std::min(index_ < workload.records ? workload.send_time(index_) : never,
                  cancels_.empty() ? never : cancels_.begin()->first);
}

Operation Generator::next() {
  const Workload& workload = *context_->workload;
  const Instant sent = context_->now();
  ++unacknowledged_;
  Operation operation{.record = {}, .line = {.topic = workload.topic, .sent = sent}};
  if (!cancels_.empty() && cancels_.begin()->first == next_time()) {
    const Pending pending = std::move(cancels_.extract(cancels_.begin()).mapped());
    operation.record = make_cancel(dialect_, pending.key, pending.name, pending.id);
    operation.is_cancel = true;
    operation.victim = pending.id;
  } else {
    operation.line.id = static_cast<props::RecordId>(static_cast<std::int64_t>(context_->first_id) + index_);
    operation.record = make_record(workload, index_++, operation.line.id, context_->random);
    operation.line.key = operation.record.key;
  }
  operation.line.timestamp =
      std::chrono::floor<milliseconds>(sent - workload.skew + context_->random.up_to(2 * workload.skew));
  if (dialect_ != Schedule::none && !operation.is_cancel) schedule(operation);
  operation.line.fingerprint = fingerprint_of(operation.record);
  return operation;
}

void Generator::schedule(Operation& operation) {
  const Workload& workload = *context_->workload;
  Random& random = context_->random;
  props::Produced& line = operation.line;
  if (!workload.delay || random.chance(workload.garbled)) {
    add_defect(operation.record, dialect_, workload.delay.has_value(), random);
    return;
  }
  const Duration delay = std::chrono::ceil<milliseconds>(
      workload.delay->min + random.up_to(workload.delay->max - workload.delay->min));
  ScheduleSpec appointment{.dialect = dialect_,
                           .id = {},
                           .due = context_->wall_at_start + line.timestamp + delay,
                           .topic = topic_for(line.key)};
  if (dialect_ == Schedule::etf1) appointment.due = std::chrono::ceil<std::chrono::seconds>(appointment.due);
  if (workload.producer != ProducerKind::tarry) appointment.delay = delay;
  const Instant due = appointment.due - context_->wall_at_start;
  line.due = due;

  // Only a key leads a cancel to its record's partition, and an empty one does not under every partitioner.
  const bool can_be_found =
      dialect_ == Schedule::etf1 || (dialect_ == Schedule::tarry && !line.key.value_or("").empty());
  if (can_be_found) {
    operation.name = "id-" + std::to_string(static_cast<std::uint64_t>(line.id));
    const auto earlier = replaceable_.find(line.key);
    if (random.chance(workload.replace) && earlier != replaceable_.end() && earlier->second.due > line.sent) {
      operation.name = earlier->second.name;
      operation.victim = earlier->second.id;
      replaceable_.erase(earlier);
    }
    if (random.chance(workload.cancel) && due > line.sent)
      operation.cancel_at = line.sent + random.up_to((due - line.sent) * 19 / 20);
  }
  appointment.id = operation.name;
  appointment.replaces = operation.victim;
  add_schedule(operation.record, appointment, random);
}

// A key always names the same, since there is no order between topics.
std::string Generator::topic_for(const Bytes& key) const {
  const std::vector<Route>& routes = context_->scenario->config.routes;
  const std::string& source = context_->workload->topic;
  if (std::ranges::count(routes, source, &Route::from) > 1) return {};
  std::vector<std::string> topics = delivery_topics(*std::ranges::find(routes, source, &Route::from));
  topics.emplace_back();
  return topics[hash_of(key.value_or("")) % topics.size()];
}

void Generator::acknowledged(Operation operation) {
  --unacknowledged_;
  props::Produced& line = operation.line;
  line.t = context_->now();
  if (operation.victim) context_->write(props::Cancelled{line.t, *operation.victim});
  if (operation.is_cancel) return;
  if (!operation.name.empty()) {
    Pending pending{line.id, line.key, std::move(operation.name), line.due.value_or(never)};
    if (operation.cancel_at) {
      cancels_.emplace(*operation.cancel_at, std::move(pending));
    } else if (context_->workload->replace > 0) {
      replaceable_.insert_or_assign(line.key, std::move(pending));
    }
  }
  context_->write(std::move(line));
}

}  // namespace tarry::sim
