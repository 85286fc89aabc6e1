#include "plots/timeline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "props/history/fields.hpp"

namespace tarry::plots {
namespace {

using props::Instant;

constexpr Lane producer_lane{Lane::Kind::producer};

Lane instance_lane(int number) { return {Lane::Kind::instance, number}; }
Lane broker_lane(int number) { return {Lane::Kind::broker, number}; }
Lane target_lane(int broker) { return broker != 0 ? broker_lane(broker) : Lane{Lane::Kind::target}; }

std::string_view name_in_history(auto value) {
  return props::names_of(value).at(static_cast<std::size_t>(value));
}

void add_fetches_and_commit(Timeline& steps, const props::RecordHistory& record,
                            const props::HistoryIndex& index) {
  const props::Produced& produced = *record.produced;
  const auto is_for_partition = [&](const auto* event) {
    return event->route == record.route->name && event->partition == produced.partition;
  };
  // The brokers may pass a record on before its producer has the acknowledgement.
  for (const props::Fetched* fetch :
       index.events.between<props::Fetched>(produced.sent, record.source_deleted)) {
    if (is_for_partition(fetch) && fetch->begin <= produced.offset && produced.offset < fetch->end)
      steps.insert({fetch->t, {"Fetched", broker_lane(fetch->broker), instance_lane(fetch->instance)}});
  }
  for (const props::Committed* commit :
       index.events.between<props::Committed>(produced.sent, record.source_deleted)) {
    if (!is_for_partition(commit) || commit->offset <= produced.offset) continue;
    const bool is_premature = !record.route->scheduled && record.finished() > commit->t;
    steps.insert({commit->t,
                  {fmt::format("Committed, with the offset {}", commit->offset),
                   instance_lane(commit->instance), broker_lane(commit->broker), is_premature}});
    return;
  }
}

void add_deliveries(Timeline& steps, const props::RecordHistory& record) {
  for (const props::Delivered* delivery : record.deliveries) {
    const auto add = [&](Instant time, std::string what) {
      steps.insert(
          {time, {std::move(what), instance_lane(delivery->instance), target_lane(delivery->broker)}});
    };
    if (delivery->started) add(*delivery->started, "Sent to the handler");
    if (const Instant appended = delivery->appended.value_or(delivery->t); appended != delivery->t)
      add(appended, "Sent in a transaction");
    add(delivery->t,
        fmt::format("Sent{}, and acknowledged by the {}{}",
                    delivery == record.deliveries.front() ? "" : " again",
                    delivery->dead_letter ? "dead-letter topic" : "target",
                    delivery->partition ? fmt::format(" in partition {}", *delivery->partition) : ""));
  }
}

void add_excuses(Timeline& steps, const props::RecordHistory& record, const props::HistoryIndex& index) {
  const auto holds_record = [&](const auto& ids) { return std::ranges::count(ids, record.produced->id) > 0; };
  for (const props::AttemptFailed* attempt : index.events.all<props::AttemptFailed>()) {
    if (attempt->route != record.route->name ||
        !(holds_record(attempt->ids) || holds_record(attempt->bystanders)))
      continue;
    steps.insert({attempt->t,
                  {fmt::format("An attempt failed: {}", name_in_history(attempt->outcome)),
                   instance_lane(attempt->instance), target_lane(attempt->broker), /*is_trouble=*/true}});
  }
  if (const props::Obstacle* obstacle = record.excuse.obstacle) {
    steps.insert({obstacle->begin, {"Obstacle: " + describe(*obstacle)}});
    steps.insert({record.excuse.until, {"Its excuses end"}});
  }
  for (const props::Doubt* doubt : record.doubts) steps.insert({doubt->t, {"In doubt: " + describe(*doubt)}});
}

/// Begins with the assignment that was in force at `first`.
void add_assignments(Timeline& steps, const props::RecordHistory& record, const props::HistoryIndex& index,
                     Instant first, Instant last) {
  const std::int32_t partition = record.produced->partition;
  Timeline changes;
  std::set<int> owners;
  for (const props::Assigned* assigned : index.events.between<props::Assigned>({}, last)) {
    if (assigned->route != record.route->name) continue;
    const bool is_owner = std::ranges::count(assigned->partitions, partition) > 0;
    if (!is_owner && owners.erase(assigned->instance) == 0) continue;
    if (is_owner) owners = {assigned->instance};
    if (is_owner && assigned->t < first) changes.clear();
    changes.insert({assigned->t,
                    {fmt::format("{} partition {}", is_owner ? "Assigned" : "No longer assigned", partition),
                     broker_lane(assigned->broker), instance_lane(assigned->instance)}});
  }
  steps.merge(changes);
}

void add_disturbances(Timeline& steps, const props::RecordHistory& record, const props::HistoryIndex& index,
                      Instant first, Instant last) {
  for (const props::Fault* fault : index.events.between<props::Fault>({}, last)) {
    if (fault->until < first) continue;
    TimelineStep step{.what = "Fault: " + fault->kind, .is_trouble = true};
    if (fault->until != fault->t)
      step.what +=
          ", until " + (fault->until == props::never ? "the end" : props::format_instant(fault->until));
    if (fault->broker != 0) step.from = broker_lane(fault->broker);
    if (fault->instance != 0) step.from = instance_lane(fault->instance);
    steps.emplace(fault->t, std::move(step));
  }
  for (const props::InstanceChanged* change : index.events.between<props::InstanceChanged>(first, last)) {
    steps.insert({change->t,
                  {.what = fmt::format("Instance {}", name_in_history(change->state)),
                   .from = instance_lane(change->instance),
                   .is_trouble = change->state != props::InstanceChanged::State::started}});
  }
  for (const props::CommitRefused* refusal : index.events.between<props::CommitRefused>(first, last)) {
    if (refusal->route == record.route->name)
      steps.insert(
          {refusal->t,
           {.what = "A commit was refused", .from = instance_lane(refusal->instance), .is_trouble = true}});
  }
}

}  // namespace

Timeline timeline_of(const props::RecordHistory& record, const props::HistoryIndex& index) {
  Timeline steps{{record.produced->sent, {"Produced", producer_lane}},
                 {record.produced->t, {"Acknowledged by the source", producer_lane}}};
  add_fetches_and_commit(steps, record, index);
  if (!record.unreadable()) steps.insert({record.due, {"Due"}});
  steps.insert({record.cancelled, {"Cancelled or replaced", producer_lane}});
  steps.insert({record.dropped, {"Dropped"}});
  if (record.route->scheduled) steps.insert({record.committed, {"Erased from the store"}});
  add_deliveries(steps, record);
  add_excuses(steps, record, index);
  steps.erase(props::never);  // Removes the steps that did not happen.
  const Instant first = steps.begin()->first;
  const Instant last = record.arrived() ? steps.rbegin()->first : props::never;
  add_assignments(steps, record, index, first, last);
  add_disturbances(steps, record, index, first, last);
  return steps;
}

}  // namespace tarry::plots
