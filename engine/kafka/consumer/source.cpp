// How the Source fetches records and commits. source_rebalance.cpp handles rebalances.

#include "engine/kafka/consumer/source.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "engine/base/target.hpp"
#include "engine/kafka/message.hpp"
#include "engine/kafka/offset_commit.hpp"
#include "engine/kafka/properties.hpp"
#include "engine/kafka/queries.hpp"
#include "engine/os/log.hpp"

namespace tarry::kafka {
namespace {

constexpr int truncation_query_timeout_ms = 60'000;
constexpr std::chrono::milliseconds checkpoint_read_retry_interval{500};

bool is_classic_static_member(const rd_kafka_conf_t& conf) {
  return !property(conf, "group.instance.id").value_or("").empty() &&
         property(conf, "group.protocol") != "consumer";
}

}  // namespace

Source::Source(Route route, const Properties& properties, std::size_t prefetch_bytes, WakeFn wake)
    : route_{std::move(route)},
      wake_{std::move(wake)},
      needs_log_end_{pins_target_partitions(route_) && route_.schedule == Schedule::none},
      client_{make_consumer(properties, prefetch_bytes)},
      event_queue_{Queue{rd_kafka_queue_get_consumer(client_.get())}, wake_},
      source_state_fetcher_{route_, properties, *client_, wake_},
      assignment_reader_{AssignmentReader{route_, *client_}, wake_},
      unassigned_partition_search_{UnassignedPartitionSearch{route_, properties}, wake_},
      topic_watch_{TopicWatch{route_, *client_, recount_interval(timeouts(properties))}, wake_},
      is_classic_static_member_{is_classic_static_member(*rd_kafka_conf(client_.get()))},
      rebalance_{checkpoint_read_retry_interval} {
  const std::array any{PartitionId{RD_KAFKA_PARTITION_UA}};
  require(rd_kafka_subscribe(client_.get(), list_of(any).get()), "subscribe");
  if (TopicWatch::is_of_use(route_)) topic_watch_.submit({});
}

Source::~Source() {
  // Before librdkafka 2.3, destroying a sticky consumer that has joined but was never assigned anything
  // aborts the process. The consumer has left its group by now, so it is leaked instead.
  constexpr int fixed_in = 0x02030000;
  if (rd_kafka_version() >= fixed_in || ever_assigned_ || join_count() == 0) return;
  rebalance_detector_.leak_counters();
  std::ignore = client_.release();
}

Client Source::make_consumer(const Properties& properties, std::size_t prefetch_bytes) {
  Conf conf = consumer_conf(route_, properties, prefetch_bytes);
  rd_kafka_conf_set_events(conf.get(), RD_KAFKA_EVENT_REBALANCE | RD_KAFKA_EVENT_ERROR);
  rebalance_detector_.attach(*conf);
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
  while (const Event event = event_queue_.poll()) {
    switch (rd_kafka_event_type(event.get())) {
      case RD_KAFKA_EVENT_FETCH:
        if (auto fetched = on_message(*rd_kafka_event_message_next(event.get()))) return fetched;
        break;
      case RD_KAFKA_EVENT_REBALANCE:
        if (auto change = on_rebalance(*event, now)) return change;
        break;
      case RD_KAFKA_EVENT_OFFSET_COMMIT:
        return on_commit_result(*event);
      case RD_KAFKA_EVENT_ERROR:
        throw_if_fenced_by_itself(now);
        if (auto advanced = on_error(*event)) return advanced;
        break;
      default:
        break;
    }
  }
  if (auto advanced = skip_transaction_marker()) return advanced;
  reconnect_while_lost(now);
  return try_accept_assignment(now);
}

std::optional<core::Event> Source::on_message(const rd_kafka_message_t& message) {
  const auto found = positions_.find(PartitionId{message.partition});
  if (found == positions_.end() || source_was_made_anew_) return std::nullopt;
  const Offset next = found->second.next;
  const bool went_backwards = message.offset < next.value;
  std::int64_t log_end = went_backwards || needs_log_end_ ? watermarks(found->first).end.value : 0;
  if (went_backwards) {
    if (topic_tag_) topic_watch_.submit({});
    // A failed Fetch erases the cached end offset. Guessing it would repeat records or lose them.
    if (log_end <= message.offset) {
      std::int64_t log_start = 0;
      require(rd_kafka_query_watermark_offsets(client_.get(), route_.from.c_str(), message.partition,
                                               &log_start, &log_end, truncation_query_timeout_ms),
              "find the end of a partition that went backwards");
    }
    if (log_end >= next.value) return std::nullopt;  // The log is intact, and the record was fetched twice.
    if (topic_tag_) on_source_identified(read_topic_tag(*client_, route_.from));
    if (source_was_made_anew_) return std::nullopt;
    log::error("{}: partition {} ends at offset {}, before our position {}; reading it again from {}",
               route_.name, message.partition, log_end, next.value, message.offset);
  }
  const OffsetRange expired = advance(found->first, {message.offset});
  found->second.next = {message.offset + 1};
  found->second.fetched_since_seek = true;
  return core::RecordFetched{
      found->first, to_record(message), {std::max(message.offset + 1, log_end)}, went_backwards, expired};
}

// librdkafka reports the end of a partition as an error.
std::optional<core::Event> Source::on_error(rd_kafka_event_t& event) {
  if (rd_kafka_event_error(&event) != RD_KAFKA_RESP_ERR__PARTITION_EOF) {
    handle_error_event(event, route_.name);
    return std::nullopt;
  }
  const TopicPartition end{rd_kafka_event_topic_partition(&event)};
  if (!end) return std::nullopt;
  const auto found = positions_.find(PartitionId{end->partition});
  if (found == positions_.end() || end->offset <= found->second.next.value) return std::nullopt;
  return core::PositionAdvanced{found->first, {end->offset}, advance(found->first, {end->offset})};
}

// A schedule fires only after the route has reached its partition's end. If the partition ends in a
// transaction marker, librdkafka reports the end only after a further long poll, but its position moves at
// once.
std::optional<core::Event> Source::skip_transaction_marker() {
  if (route_.schedule == Schedule::none) return std::nullopt;
  for (const auto& [id, position] : positions_) {
    if (!position.fetched_since_seek) continue;
    const Offset next = position_of(*client_, route_.from, static_cast<std::int32_t>(id));
    if (next > position.next) return core::PositionAdvanced{id, next, advance(id, next)};
  }
  return std::nullopt;
}

OffsetRange Source::advance(PartitionId partition, Offset to) {
  FetchPosition& position = positions_.at(partition);
  const Offset from = std::exchange(position.next, to);
  if (!std::exchange(position.is_exact, true) || to <= from) return {from, from};
  // Compaction and transactions leave gaps too, but only retention moves the start of the log.
  return {from, std::clamp(watermarks(partition).begin, from, to)};
}

void Source::commit(const core::Commit& commit, SteadyTime now) {
  // A consumer that is waiting for a revocation to end does not join, so a commit is safe then.
  commit_deferred_ = !rebalance_.is_revoking() && rebalance_detector_.may_start_joining(now);
  if (commit_deferred_) {
    wake_();
    return;
  }
  const PartitionList list = to_offset_list(route_.from, commit);
  require(rd_kafka_commit_queue(client_.get(), list.get(), event_queue_.get(), nullptr, nullptr), "commit");
}

core::CommitFinished Source::on_commit_result(rd_kafka_event_t& event) {
  const auto error = first_error(rd_kafka_event_error(&event), rd_kafka_event_topic_partition_list(&event));
  if (error != RD_KAFKA_RESP_ERR_NO_ERROR) {
    log::warn("{}: a commit failed: {}", route_.name, rd_kafka_err2str(error));
  }
  return {commit_outcome(error)};
}

OffsetRange Source::watermarks(PartitionId partition) const {
  OffsetRange range{};
  rd_kafka_get_watermark_offsets(client_.get(), route_.from.c_str(), static_cast<std::int32_t>(partition),
                                 &range.begin.value, &range.end.value);
  return range;
}

void Source::pause(PartitionId partition) {
  positions_.at(partition).paused = true;
  rd_kafka_pause_partitions(client_.get(), list_of(std::array{partition}).get());
}

void Source::resume(PartitionId partition) {
  FetchPosition& position = positions_.at(partition);
  // Before librdkafka 2.4, resuming a partition that is not paused rewinds it.
  if (!std::exchange(position.paused, false)) return;
  rd_kafka_resume_partitions(client_.get(), list_of(std::array{partition}).get());
  // After a resume, the fetcher sleeps for up to a second. A seek wakes it, even a seek to the same offset.
  seek(partition, position.next);
}

void Source::seek(PartitionId partition, Offset to) {
  positions_.at(partition).next = to;
  positions_.at(partition).fetched_since_seek = false;
  const PartitionList list = list_of(std::array{partition});
  elements(*list).front().offset = to.value;
  const Error ignored{rd_kafka_seek_partitions(client_.get(), list.get(), 0)};
}

PartitionList Source::list_of(std::span<const PartitionId> partitions) const {
  return kafka::list_of(route_.from, partitions);
}

}  // namespace tarry::kafka
