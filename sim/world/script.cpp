#include "sim/world/script.hpp"

#include <algorithm>

#include "engine/core/hash.hpp"
#include "engine/core/target.hpp"
#include "sim/world/payload.hpp"
#include "sim/world/schedules.hpp"

namespace tarry::sim {

using std::chrono::milliseconds;

Script::Script(Performance& performance)
    : performance_{&performance}, dialect_{schedule_of(performance.workload->topic, *performance.scenario)} {}

Instant Script::next_time() const {
  const Workload& workload = *performance_->workload;
  return std::min(index_ < workload.records ? workload.time_of(index_) : never,
                  cancels_.empty() ? never : cancels_.begin()->first);
}

Cue Script::next() {
  const Workload& workload = *performance_->workload;
  const Instant sent = performance_->now();
  ++unacknowledged_;
  Cue cue{.record = {}, .line = {.topic = workload.topic, .sent = sent}};
  if (!cancels_.empty() && cancels_.begin()->first == next_time()) {
    const Pending pending = std::move(cancels_.extract(cancels_.begin()).mapped());
    cue.record = make_cancel(dialect_, pending.key, pending.name, pending.id);
    cue.is_cancel = true;
    cue.victim = pending.id;
  } else {
    cue.line.id = static_cast<props::RecordId>(static_cast<std::int64_t>(performance_->first_id) + index_);
    cue.record = make_record(workload, index_++, cue.line.id, performance_->random);
    cue.line.key = cue.record.key;
  }
  cue.line.timestamp =
      std::chrono::floor<milliseconds>(sent - workload.skew + performance_->random.up_to(2 * workload.skew));
  if (dialect_ != Schedule::none && !cue.is_cancel) schedule(cue);
  cue.line.fingerprint = fingerprint_of(cue.record);
  return cue;
}

void Script::schedule(Cue& cue) {
  const Workload& workload = *performance_->workload;
  Random& random = performance_->random;
  props::Produced& line = cue.line;
  if (!workload.delay || random.chance(workload.garbled)) {
    add_defect(cue.record, dialect_, workload.delay.has_value(), random);
    return;
  }
  const Duration delay = std::chrono::ceil<milliseconds>(
      workload.delay->least + random.up_to(workload.delay->most - workload.delay->least));
  Appointment appointment{.dialect = dialect_,
                          .id = {},
                          .due = performance_->wall_at_start + line.timestamp + delay,
                          .topic = topic_for(line.key)};
  if (dialect_ == Schedule::etf1) appointment.due = std::chrono::ceil<std::chrono::seconds>(appointment.due);
  if (workload.producer != ProducerKind::tarry) appointment.delay = delay;
  const Instant due = appointment.due - performance_->wall_at_start;
  line.due = due;

  // Only a key leads a cancel to its record's partition, and an empty one does not under every partitioner.
  const bool can_be_found =
      dialect_ == Schedule::etf1 || (dialect_ == Schedule::tarry && !line.key.value_or("").empty());
  if (can_be_found) {
    cue.name = "id-" + std::to_string(static_cast<std::uint64_t>(line.id));
    const auto earlier = replaceable_.find(line.key);
    if (random.chance(workload.replace) && earlier != replaceable_.end() && earlier->second.due > line.sent) {
      cue.name = earlier->second.name;
      cue.victim = earlier->second.id;
      replaceable_.erase(earlier);
    }
    if (random.chance(workload.cancel) && due > line.sent)
      cue.cancel_at = line.sent + random.up_to((due - line.sent) * 19 / 20);
  }
  appointment.id = cue.name;
  appointment.replaces = cue.victim;
  add_schedule(cue.record, appointment, random);
}

// A key always names the same, since there is no order between topics.
std::string Script::topic_for(const Bytes& key) const {
  const std::vector<Route>& routes = performance_->scenario->config.routes;
  const std::string& source = performance_->workload->topic;
  if (std::ranges::count(routes, source, &Route::from) > 1) return {};
  std::vector<std::string> topics = target_topics(*std::ranges::find(routes, source, &Route::from));
  topics.emplace_back();
  return topics[core::hash_of(key.value_or("")) % topics.size()];
}

void Script::acknowledged(Cue cue) {
  --unacknowledged_;
  props::Produced& line = cue.line;
  line.t = performance_->now();
  if (cue.victim) performance_->write(props::Cancelled{line.t, *cue.victim});
  if (cue.is_cancel) return;
  if (!cue.name.empty()) {
    Pending pending{line.id, line.key, std::move(cue.name), line.due.value_or(never)};
    if (cue.cancel_at) {
      cancels_.emplace(*cue.cancel_at, std::move(pending));
    } else if (performance_->workload->replace > 0) {
      replaceable_.insert_or_assign(line.key, std::move(pending));
    }
  }
  performance_->write(std::move(line));
}

}  // namespace tarry::sim
