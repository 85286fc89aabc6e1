#include "sim/recorder/history_recorder.hpp"

#include <algorithm>

#include "sim/recorder/delivered_record.hpp"
#include "sim/recorder/failed_attempt.hpp"
#include "sim/recorder/operator_records.hpp"
#include "sim/recorder/store_key.hpp"
#include "sim/runtime/simulation.hpp"
#include "sim/scenario/engine_settings.hpp"
#include "sim/scenario/route_targets.hpp"
#include "sim/workload/payload.hpp"
#include "sim/workload/schedule_headers.hpp"

namespace tarry::sim {
namespace {

bool is_operator(const ClientInfo& client) { return client.process->host->name == operator_host; }

}  // namespace

HistoryRecorder::HistoryRecorder(const Scenario& scenario, props::History& history)
    : scenario_{&scenario},
      history_{&history},
      sources_{scenario, history, routes_},
      drops_{history},
      added_schedules_{scenario},
      ordered_appends_{scenario} {
  for (const Route& route : scenario.config.routes) routes_.emplace_back(route, gauge_);
}

void HistoryRecorder::appended(const ClientInfo& client, const Append& append) {
  if (scenario_->expect.command && !is_of_deleted_topic(append)) add_to_dump(dumps_, append);
  if (RouteProgress* progress = find_route(&Route::store, append.topic)) {
    on_store_append(*progress, append, /*visible=*/true);
    return;
  }
  for (const Record& record : append.records) {
    if (client.instance() != 0) {
      on_instance_append(client, append, record);
    } else if (is_of_deleted_topic(append)) {
      continue;
    } else if (is_operator(client)) {
      on_operator_append(client, append, record);
    } else {
      on_workload_append(append, record);
    }
  }
}

void HistoryRecorder::withheld(const ClientInfo& client, const Append& append) {
  if (RouteProgress* progress = find_route(&Route::store, append.topic)) {
    on_store_append(*progress, append, /*visible=*/false);
    return;
  }
  if (client.instance() == 0) return;
  for (const Record& record : append.records) {
    for (const SourcePosition& position :
         sources_.index().find_all_for_topic(record, append.topic, client.client_id))
      position.progress->mark_withheld(position.place);
  }
}

void HistoryRecorder::rejected(const ClientInfo& client, const ProducedBatch& batch, std::size_t max_bytes) {
  const Route* route = client.instance() != 0 ? route_of(client, batch) : nullptr;
  if (route == nullptr) return;
  props::AttemptFailed event{.t = now(),
                             .started = now(),
                             .until = now(),
                             .route = route->name,
                             .instance = client.instance(),
                             .destination = destination_of(*route, batch.topic),
                             .outcome = props::AttemptFailed::Outcome::rejected,
                             .fails_until = never};
  name_records(event, client, batch, [&](const Record& record) {
    return batch.bytes > max_bytes ? could_exceed_alone(record, batch, max_bytes) : !record.key;
  });
  history_->emplace_back(std::move(event));
}

void HistoryRecorder::overtaken(const ClientInfo& client, const RefusedBatch& batch) {
  if (client.instance() == 0) return;
  props::BatchOvertaken event{.t = now(), .refused = batch.time, .topic = batch.topic};
  for (const Record& record : batch.records) {
    for (const SourcePosition& position :
         sources_.index().find_all_for_topic(record, batch.topic, client.client_id))
      event.ids.push_back(position.id);
  }
  if (!event.ids.empty()) history_->emplace_back(std::move(event));
}

void HistoryRecorder::deleted(const Deletion& deletion) {
  if (find_route(&Route::from, deletion.topic) == nullptr) return;
  history_->emplace_back(props::Deleted{now(), std::string{deletion.topic}, deletion.partition,
                                        deletion.begin, deletion.end,
                                        static_cast<props::Deleted::Cause>(deletion.cause)});
}

void HistoryRecorder::topic_deleted(std::string_view topic) {
  last_deleted_at_[std::string{topic}] = now();
  dumps_.erase(std::string{topic});
  for (RouteProgress& progress : routes_) {
    if (progress.route().from == topic) progress.on_source_deleted();
  }
}

bool HistoryRecorder::is_of_deleted_topic(const Append& append) const {
  const auto deleted = last_deleted_at_.find(append.topic);
  return deleted != last_deleted_at_.end() && append.time < deleted->second;
}

void HistoryRecorder::fetched(const ClientInfo& client, std::string_view topic, std::int32_t partition,
                              std::int64_t begin, std::int64_t end) {
  // This is the consumer of the engine's cancel scan, which keeps none of the records that it reads.
  if (client.client_id.ends_with(".lookout") || is_operator(client)) return;
  RouteProgress* reader = nullptr;
  for (RouteProgress& progress : routes_) {
    if (progress.route().from == topic &&
        (reader == nullptr || is_client_of(progress.route(), client.client_id)))
      reader = &progress;
  }
  if (reader == nullptr) {
    if (client.instance() != 0) stray_.topics_read.add(topic);
    return;
  }
  reader->fetch(*client.process, partition, begin, end);
  for (const RouteProgress& progress : routes_) {
    if (const Route& route = progress.route(); route.from == topic && route.group == reader->route().group)
      history_->emplace_back(
          props::Fetched{now(), route.name, partition, begin, end, client.instance(), client.broker});
  }
}

void HistoryRecorder::committed(const ClientInfo& client, std::string_view group,
                                const CommittedOffset& offset) {
  if (find_route(&Route::group, group) == nullptr) on_commit_in_other_group(client, group, offset.topic);
  for (RouteProgress& progress : routes_) {
    const Route& route = progress.route();
    if (route.group != group || route.from != offset.topic) continue;
    drops_.on_commit(progress, offset, now());
    progress.commit(offset.partition, offset.offset);
    history_->emplace_back(props::Committed{now(), route.name, offset.partition, offset.offset,
                                            client.instance(), client.broker});
  }
}

void HistoryRecorder::assigned(const ClientInfo& client, std::string_view group,
                               const PartitionsByTopic& partitions) {
  if (find_route(&Route::group, group) == nullptr) stray_.groups.add(group);
  for (const Route& route : scenario_->config.routes) {
    if (route.group == group)
      history_->emplace_back(props::Assigned{now(), route.name, client.instance(),
                                             partitions_of(route.from, partitions), client.broker});
  }
}

void HistoryRecorder::expelled(const ClientInfo& client, std::string_view group) {
  for (const Route& route : scenario_->config.routes) {
    if (route.group != group) continue;
    history_->emplace_back(props::InstanceChanged{now(), client.instance(),
                                                  props::InstanceChanged::State::expelled, route.name});
  }
}

void HistoryRecorder::asked_for_missing_topic(const ClientInfo& client, std::string_view topic) {
  if (client.instance() != 0 && std::ranges::count(scenario_->topics, topic, &Topic::name) == 0)
    stray_.missing_topics.add(topic);
}

void HistoryRecorder::asked_for_session(const ClientInfo& /*client*/, Duration timeout) {
  session_timeout_ = std::max(session_timeout_.value_or(timeout), timeout);
}

void HistoryRecorder::received(const Route& route, const Record& record,
                               const std::vector<props::RecordId>& ids, const props::Delivered& event) {
  RouteProgress* progress = find_route(&Route::name, route.name);
  if (ids.empty()) add_delivery({progress}, record, event, /*topic=*/{});
  for (const props::RecordId id : ids)
    add_delivery({progress, sources_.index().find_for_route(id, *progress, event.source), id}, record, event,
                 /*topic=*/{});
}

void HistoryRecorder::failed(const Route& route, const std::vector<props::RecordId>& ids,
                             const std::optional<std::string>& source, props::AttemptFailed event) {
  for (const props::RecordId id : ids) {
    if (const auto position =
            sources_.index().find_for_route(id, *find_route(&Route::name, route.name), source))
      event.ids.push_back(position->id);
  }
  history_->emplace_back(std::move(event));
}

void HistoryRecorder::name_records(props::AttemptFailed& event, const ClientInfo& client,
                                   const ProducedBatch& batch,
                                   const std::function<bool(const Record&)>& could_fail_alone) const {
  event.broker = client.broker;
  if (batch.producer_id >= 0) {
    event.sequence_partition = batch.partition;
    event.producer_id = batch.producer_id;
    event.producer_epoch = batch.producer_epoch;
  }
  for (const Record& record : batch.records) {
    for (const SourcePosition& position :
         sources_.index().find_all_for_topic(record, batch.topic, client.client_id))
      (could_fail_alone(record) ? event.ids : event.bystanders).push_back(position.id);
  }
}

const Route* HistoryRecorder::route_of(const ClientInfo& client, const ProducedBatch& batch) {
  const RouteProgress* progress = find_route(&Route::store, batch.topic);
  if (progress == nullptr) progress = origins_of(client, batch.topic, batch.records.front()).front().progress;
  return progress != nullptr ? &progress->route() : nullptr;
}

Instant HistoryRecorder::last_progress() const {
  Instant last{};
  for (const RouteProgress& progress : routes_) last = std::max(last, progress.last_progress());
  return last;
}

bool HistoryRecorder::is_settled() const { return std::ranges::all_of(routes_, &RouteProgress::is_settled); }

std::vector<HistoryRecorder::Origin> HistoryRecorder::origins_of(const ClientInfo& client,
                                                                 std::string_view topic,
                                                                 const Record& record) {
  const auto found = std::ranges::find_if(
      routes_, [&](const RouteProgress& each) { return writes_to(each.route(), topic); });
  RouteProgress* writer = found == routes_.end() ? nullptr : &*found;
  std::vector<Origin> origins;
  for (const props::RecordId id : ids_in(record)) {
    const std::optional<SourcePosition> position =
        sources_.index().find_for_topic(id, record, topic, client.client_id);
    origins.push_back({position ? position->progress : writer, position, id});
  }
  if (origins.empty()) origins.push_back({writer});
  return origins;
}

void HistoryRecorder::on_instance_append(const ClientInfo& client, const Append& append,
                                         const Record& record) {
  for (const Origin& origin : origins_of(client, append.topic, record)) {
    if (origin.progress == nullptr) {
      stray_.topics_written.add(append.topic);
      continue;
    }
    const bool is_dead_letter = origin.progress->route().dead_letter == append.topic;
    add_delivery(origin, record,
                 {.partition = append.partition,
                  .instance = client.instance(),
                  .source = claimed_source(record, is_dead_letter),
                  .dead_letter = is_dead_letter,
                  .appended = append.time,
                  .broker = client.broker},
                 append.topic);
  }

  // If another route reads this topic, the instance is that route's producer.
  if (find_route(&Route::from, append.topic) != nullptr && !is_of_deleted_topic(append))
    sources_.add_unreported(client, append, record);
}

void HistoryRecorder::end_schedule(std::optional<props::RecordId> id) {
  if (!id) return;
  drops_.on_cancel(*id);
  history_->emplace_back(props::Cancelled{now(), *id});
}

void HistoryRecorder::on_operator_append(const ClientInfo& client, const Append& append,
                                         const Record& record) {
  using enum props::CommandRecorded::Kind;
  if (const auto id = sources_.add_unreported(client, append, record);
      id && !last_header(record, "tarry-redrive"))
    end_schedule(added_schedules_.on_added(append.topic, record, *id));
  for (RouteProgress& progress : routes_) {
    if (command_topic(progress.route()) != append.topic) continue;
    const auto [kind, key] = decode_command(record);
    props::CommandRecorded event{now(), progress.route().name, kind};
    if (const auto place = key ? progress.find(*key) : std::nullopt) {
      event.id = progress.id_at(*place);
      if (kind == skip || kind == drop) progress.await_again_if_blocked(*place);
      if (kind == drop || kind == cancel) drops_.on_command(event);
    }
    history_->emplace_back(std::move(event));
  }
}

void HistoryRecorder::on_commit_in_other_group(const ClientInfo& client, std::string_view group,
                                               std::string_view topic) {
  if (client.instance() == 0) return;
  for (const RouteProgress& progress : routes_) {
    const Route& route = progress.route();
    if (route.from != topic || !other_groups_.emplace(route.name, group).second) continue;
    history_->emplace_back(
        props::CommittedInOtherGroup{now(), route.name, std::string{group}, client.instance()});
  }
}

// The workload writes the `Produced` event itself, when it gets the acknowledgement.
void HistoryRecorder::on_workload_append(const Append& append, const Record& record) {
  end_schedule(added_schedules_.on_workload_record(append.topic, record));
  if (cancels_nothing(record)) return;
  if (const std::optional<props::RecordId> cancel_target = cancel_target_of(record)) {
    drops_.on_cancel(*cancel_target);
    if (!id_of(record)) return;  // A cancel has nothing to deliver. A replacement does, and has an id.
  }
  const props::RecordId id = id_of(record).value_or(props::RecordId{});
  ordered_appends_.add(id, record, timestamp_of(record), append.partition, append.partition_count);
  sources_.add_from_workload(append, record, id);
}

// A store batch counts from the moment its transaction commits, together with the offsets in that
// transaction. A batch that is withheld at first is reported again when it becomes visible, and must not be
// applied twice.
void HistoryRecorder::on_store_append(RouteProgress& progress, const Append& append, bool visible) {
  const std::tuple batch{std::string{append.topic}, append.partition, append.records.front().offset};
  const bool already_applied =
      visible ? withheld_store_batches_.erase(batch) > 0 : !withheld_store_batches_.insert(batch).second;
  if (already_applied) return;
  for (const Record& record : append.records) {
    if (const std::optional<StoreKey> key = decode_store_key(record.key.value_or("")))
      progress.set_stored(*key, record.value.has_value());
  }
}

void HistoryRecorder::add_delivery(const Origin& origin, const Record& record, props::Delivered event,
                                   std::string_view topic) {
  const std::optional<SourcePosition>& position = origin.position;
  event.t = now();
  event.id = position ? position->id : origin.id;
  if (!origin.id) stray_.targets_without_token.add(origin.progress->route().to);
  event.route = origin.progress->route().name;
  inspect_delivery(event, origin.progress->route(), record, topic);
  history_->emplace_back(std::move(event));
  if (position) origin.progress->mark_delivered(position->place);
}

RouteProgress* HistoryRecorder::find_route(std::string Route::* field, std::string_view value) {
  const auto found =
      std::ranges::find_if(routes_, [&](const RouteProgress& each) { return each.route().*field == value; });
  return found == routes_.end() ? nullptr : &*found;
}

}  // namespace tarry::sim
