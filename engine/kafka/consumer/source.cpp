// How the Source fetches records and commits. source_rebalance.cpp handles rebalances, and
// source_topics.cpp changes to the topics.

#include "engine/kafka/consumer/source.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "engine/base/prefetch.hpp"
#include "engine/base/target.hpp"
#include "engine/kafka/leader_epoch.hpp"
#include "engine/kafka/message.hpp"
#include "engine/kafka/offset_commit.hpp"
#include "engine/kafka/properties.hpp"
#include "engine/kafka/queries.hpp"
#include "engine/os/log.hpp"

namespace tarry::kafka {
namespace {

constexpr std::chrono::milliseconds checkpoint_read_retry_interval{500};

bool is_classic_static_member(const rd_kafka_conf_t& conf) {
  return !property(conf, "group.instance.id").value_or("").empty() && uses_classic_protocol(conf);
}

// librdkafka refuses a list of assignors that mixes the two protocols.
core::RebalanceProtocol rebalance_protocol(const rd_kafka_conf_t& conf) {
  const std::string assignors = property(conf, "partition.assignment.strategy").value_or("");
  const bool is_eager = uses_classic_protocol(conf) && assignors.find("cooperative") == std::string::npos;
  return is_eager ? core::RebalanceProtocol::eager : core::RebalanceProtocol::cooperative;
}

}  // namespace

Source::Source(Route route, const Config& config, std::size_t prefetch_bytes, RecordPool& records,
               KnownTopics& known_topics, WakeFn wake)
    : route_{std::move(route)},
      records_{&records},
      wake_{std::move(wake)},
      needs_log_end_{pins_target_partitions(route_) && route_.schedule == Schedule::none},
      client_{make_consumer(config.kafka, prefetch_bytes, config.routes.size())},
      event_queue_{Queue{rd_kafka_queue_get_consumer(client_.get())}, wake_},
      is_classic_static_member_{is_classic_static_member(*rd_kafka_conf(client_.get()))},
      protocol_{rebalance_protocol(*rd_kafka_conf(client_.get()))},
      rebalance_{checkpoint_read_retry_interval},
      target_client_{target_cluster(route_)
                         ? make_client(RD_KAFKA_CONSUMER, admin_conf(target_properties(route_, config)))
                         : nullptr},
      source_state_fetcher_{route_, config.kafka, *client_, wake_},
      assignment_reader_{AssignmentReader{route_, *client_, target_client_ ? *target_client_ : *client_},
                         wake_},
      unassigned_partition_search_{UnassignedPartitionSearch{route_, config.kafka}, wake_},
      topic_watch_{TopicWatch{route_, TopicWatch::Cluster::source, *client_, known_topics,
                              recount_interval(timeouts(config.kafka))},
                   wake_},
      command_reader_{CommandReader{route_, config.kafka, *client_}, wake_} {
  const std::array any{PartitionId{RD_KAFKA_PARTITION_UA}};
  require(rd_kafka_subscribe(client_.get(), list_of(any).get()), "subscribe");
  look_at_topics();
  if (!target_client_) return;
  const Duration interval = recount_interval(timeouts(target_properties(route_, config)));
  target_cluster_watch_
      .emplace(TopicWatch{route_, TopicWatch::Cluster::target, *target_client_, known_topics, interval},
               wake_)
      .submit(0);
}

Source::~Source() { answer_open_rebalance(); }

void Source::prepare_to_destroy_consumer() {
  answer_late_rebalance();
  // Before librdkafka 2.3, destroying a sticky consumer that has joined but was never assigned anything
  // aborts the process. The consumer has left its group by now, so it is leaked instead.
  constexpr int fixed_in = 0x02030000;
  if (rd_kafka_version() >= fixed_in || ever_assigned_ || join_count() == 0) return;
  rebalance_detector_.leak_counters();
  fetch_tuner_.leak_counters();
  std::ignore = client_.release();
}

Client Source::make_consumer(const Properties& properties, std::size_t prefetch_bytes, std::size_t routes) {
  Conf conf = consumer_conf(route_, properties, prefetch_bytes);
  rd_kafka_conf_set_events(conf.get(), RD_KAFKA_EVENT_REBALANCE | RD_KAFKA_EVENT_ERROR);
  rebalance_detector_.attach(*conf);
  fetch_tuner_.attach(*conf, idle_fetch_wait(properties, routes * prefetch_bytes));
  Client client = make_client(RD_KAFKA_CONSUMER, std::move(conf));
  rd_kafka_poll_set_consumer(client.get());
  return client;
}

std::optional<core::Event> Source::poll(SteadyTime now) {
  if (std::exchange(commit_deferred_, false)) return core::CommitFinished{core::CommitOutcome::deferred};
  if (std::optional<core::SourceState> source_state = source_state_fetcher_.poll()) {
    if (source_state_fetcher_.take_expansion_seen()) rebalance_detector_.expect_join(now);
    return std::move(*source_state);
  }
  take_topic_changes();
  while (const Event event = event_queue_.poll()) {
    if (std::optional<core::Event> result = on_event(*event, now)) return result;
  }
  close_if_unsubscribed();
  const auto is_paused = [](const auto& each) { return each.second.paused; };
  fetch_tuner_.on_drained(*client_, partitions_.size(), std::ranges::any_of(partitions_, is_paused), now);
  if (auto truncated = report_truncation()) return truncated;
  if (auto advanced = skip_transaction_marker()) return advanced;
  reconnect_while_lost(now);
  return try_accept_assignment(now);
}

std::optional<core::Event> Source::on_event(rd_kafka_event_t& event, SteadyTime now) {
  switch (rd_kafka_event_type(&event)) {
    case RD_KAFKA_EVENT_FETCH:
      return on_message(*rd_kafka_event_message_next(&event));
    case RD_KAFKA_EVENT_REBALANCE:
      return on_rebalance(event, now);
    case RD_KAFKA_EVENT_OFFSET_COMMIT:
      return on_commit_result(event);
    case RD_KAFKA_EVENT_ERROR:
      throw_if_fenced_by_itself(now);
      return on_error(event);
    default:
      return std::nullopt;
  }
}

Source::Partition* Source::find_fetched(PartitionId id) {
  const auto found = partitions_.find(id);
  if (found == partitions_.end() || source_was_made_anew_ || rebalance_.unread().contains(id)) return nullptr;
  return &found->second;
}

std::optional<core::Event> Source::on_message(const rd_kafka_message_t& message) {
  // In a Fetch response, the next records follow this one.
  constexpr std::size_t bytes_ahead = 256;
  if (message.payload != nullptr)
    prefetch(static_cast<const char*>(message.payload) + message.len + bytes_ahead, bytes_ahead);
  fetch_tuner_.on_polled(*client_, *event_queue_.get(), message);
  const PartitionId id{message.partition};
  Partition* partition = find_fetched(id);
  if (partition == nullptr) return std::nullopt;
  const Offset offset{message.offset};
  std::optional<Offset> log_end;
  if (needs_log_end_ || offset < partition->position.next()) log_end = watermarks(id).end;
  const FetchPosition::Fetched fetched{offset, leader_epoch_of(message),
                                       rd_kafka_message_timestamp(&message, nullptr)};
  if (!follow(partition->position.on_record(fetched, log_end), id)) return std::nullopt;
  const OffsetRange expired = advance(id, offset);
  partition->position.advance_to(offset + 1);
  partition->fetched_since_seek = true;
  RecordView record = to_view(message, headers_);
  if (!take_redrive_mark(record, route_)) return core::PositionAdvanced{id, offset + 1, expired};
  // The record is copied, because the message would keep its whole Fetch response in memory.
  return core::RecordFetched{id, records_->pack(record), std::max(offset + 1, log_end.value_or(Offset{})),
                             expired};
}

// librdkafka reports the end of a partition as an error.
std::optional<core::Event> Source::on_error(rd_kafka_event_t& event) {
  if (rd_kafka_event_error(&event) != RD_KAFKA_RESP_ERR__PARTITION_EOF) {
    handle_error_event(event, route_.name);
    return std::nullopt;
  }
  const TopicPartition end{rd_kafka_event_topic_partition(&event)};
  if (!end) return std::nullopt;
  const PartitionId id{end->partition};
  Partition* partition = find_fetched(id);
  if (partition == nullptr || !follow(partition->position.on_end({end->offset}), id)) return std::nullopt;
  return core::PositionAdvanced{id, {end->offset}, advance(id, {end->offset})};
}

bool Source::follow(FetchPosition::Step step, PartitionId id) {
  Partition& partition = partitions_.at(id);
  if (step == FetchPosition::Step::validate) fetch_from_position(id, partition.position.leader_epoch());
  if (step == FetchPosition::Step::truncated) {
    partition.fetched_since_seek = false;
    partition.awaited_look = topic_tag_ ? look_at_topics() : 0;
  }
  return step == FetchPosition::Step::take;
}

// A schedule fires only after the route has reached its partition's end. If the partition ends in a
// transaction marker, librdkafka reports the end only after a further long poll, but its position moves at
// once.
std::optional<core::Event> Source::skip_transaction_marker() {
  if (route_.schedule == Schedule::none || source_was_made_anew_) return std::nullopt;
  for (const auto& [id, partition] : partitions_) {
    if (!partition.fetched_since_seek) continue;
    const Offset next = position_of(*client_, route_.from, static_cast<std::int32_t>(id));
    if (next > partition.position.next()) return core::PositionAdvanced{id, next, advance(id, next)};
  }
  return std::nullopt;
}

OffsetRange Source::advance(PartitionId partition, Offset to) {
  const Offset from = partitions_.at(partition).position.advance_to(to).value_or(to);
  if (to <= from) return {from, from};
  // Compaction and transactions leave gaps too, but only retention moves the start of the log.
  return {from, std::clamp(watermarks(partition).begin, from, to)};
}

void Source::identify_log(core::Commit& commit) const {
  for (auto& [id, checkpoint] : commit.checkpoints) {
    checkpoint.source = topic_tag_;
    checkpoint.leader_epoch = partitions_.at(id).position.leader_epoch();
  }
}

void Source::commit(const core::Commit& commit, SteadyTime now) {
  // A consumer that is waiting for a revocation to end does not join, so a commit is safe then.
  commit_deferred_ = !rebalance_.is_revoking() && rebalance_detector_.may_start_joining(now);
  if (commit_deferred_) {
    wake_();
    return;
  }
  for (const PartitionList& list : to_offset_lists(route_.from, commit)) {
    require(rd_kafka_commit_queue(client_.get(), list.get(), event_queue_.get(), nullptr, nullptr), "commit");
    ++unanswered_commit_requests_;
  }
}

std::optional<core::Event> Source::on_commit_result(rd_kafka_event_t& event) {
  const auto error = first_error(rd_kafka_event_error(&event), rd_kafka_event_topic_partition_list(&event));
  if (error != RD_KAFKA_RESP_ERR_NO_ERROR) {
    log::warn("{}: a commit failed: {}", route_.name, rd_kafka_err2str(error));
    commit_error_ = error;
  }
  if (--unanswered_commit_requests_ > 0) return std::nullopt;
  if (commit_error_ != RD_KAFKA_RESP_ERR_FENCED_INSTANCE_ID) commits_under_old_id_ = false;
  return core::CommitFinished{commit_outcome(std::exchange(commit_error_, RD_KAFKA_RESP_ERR_NO_ERROR))};
}

OffsetRange Source::watermarks(PartitionId partition) const {
  OffsetRange range{};
  rd_kafka_get_watermark_offsets(client_.get(), route_.from.c_str(), static_cast<std::int32_t>(partition),
                                 &range.begin.value, &range.end.value);
  return range;
}

void Source::pause(PartitionId partition) {
  partitions_.at(partition).paused = true;
  rd_kafka_pause_partitions(client_.get(), list_of(std::array{partition}).get());
}

void Source::resume(PartitionId partition) {
  // Before librdkafka 2.4, resuming a partition that is not paused rewinds it.
  if (!std::exchange(partitions_.at(partition).paused, false)) return;
  rd_kafka_resume_partitions(client_.get(), list_of(std::array{partition}).get());
  // After a resume, the fetcher sleeps for up to a second. A seek wakes it, even a seek to the same offset.
  partitions_.at(partition).position.on_seek();
  fetch_from_position(partition, std::nullopt);
}

void Source::seek(PartitionId partition, Offset to) {
  partitions_.at(partition).position.restart_at(to);
  fetch_from_position(partition, std::nullopt);
}

void Source::fetch_from_position(PartitionId id, std::optional<LeaderEpoch> leader_epoch) {
  Partition& partition = partitions_.at(id);
  partition.fetched_since_seek = false;
  const PartitionList list = list_of(std::array{id});
  elements(*list).front().offset = partition.position.next().value;
  if (leader_epoch) set_leader_epoch(elements(*list).front(), *leader_epoch);
  const Error ignored{rd_kafka_seek_partitions(client_.get(), list.get(), 0)};
}

PartitionList Source::list_of(std::span<const PartitionId> partitions) const {
  return kafka::list_of(route_.from, partitions);
}

}  // namespace tarry::kafka
