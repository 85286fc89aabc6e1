#include "engine/kafka/consumer/source.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <utility>

#include "engine/base/probe.hpp"
#include "engine/base/target.hpp"
#include "engine/kafka/message.hpp"
#include "engine/kafka/properties.hpp"
#include "engine/kafka/queries.hpp"
#include "engine/os/log.hpp"

namespace tarry::kafka {
namespace {

constexpr int patient_timeout_ms = 60'000;
// Longer than an attempt that times out, so that the partitions we have are served in between.
constexpr std::chrono::milliseconds prepare_interval = query_timeout + std::chrono::milliseconds{500};

void require(rd_kafka_resp_err_t error, const char* what) {
  if (error == RD_KAFKA_RESP_ERR_NO_ERROR) return;
  throw std::runtime_error{fmt::format("cannot {}: {}", what, rd_kafka_err2str(error))};
}

}  // namespace

Source::Source(Route route, const Properties& properties, std::size_t prefetch_bytes, WakeFn wake)
    : route_{std::move(route)},
      wake_{std::move(wake)},
      tells_log_end_{pins_target_partitions(route_)},
      client_{make_consumer(properties, prefetch_bytes)},
      event_queue_{Queue{rd_kafka_queue_get_consumer(client_.get())}, wake_},
      source_state_fetcher_{route_, properties, *client_, wake_} {
  const std::array any{PartitionId{RD_KAFKA_PARTITION_UA}};
  require(rd_kafka_subscribe(client_.get(), list_of(any).get()), "subscribe");
}

Source::~Source() {
  // Before 2.3, destroying a sticky consumer that has joined but was never assigned anything aborts the
  // process. It has left its group by now, so we let it be.
  constexpr int fixed_in = 0x02030000;
  if (rd_kafka_version() >= fixed_in || ever_assigned_ || joins() == 0) return;
  rebalance_detector_.abandon();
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

std::optional<Source::Update> Source::poll(SteadyTime now) {
  if (std::exchange(commit_put_off_, false)) return core::CommitOutcome::deferred;
  if (std::optional<core::SourceState> source_state = source_state_fetcher_.poll()) {
    if (source_state_fetcher_.take_news()) rebalance_detector_.expect_join(now);
    return std::move(*source_state);
  }
  while (const Event event = event_queue_.poll()) {
    std::optional<Update> update;
    switch (rd_kafka_event_type(event.get())) {
      case RD_KAFKA_EVENT_FETCH:
        update = on_message(*rd_kafka_event_message_next(event.get()));
        break;
      case RD_KAFKA_EVENT_REBALANCE:
        update = on_rebalance(*event, now);
        break;
      case RD_KAFKA_EVENT_OFFSET_COMMIT:
        update = on_commit(*event);
        break;
      case RD_KAFKA_EVENT_ERROR:
        if (rd_kafka_event_error(event.get()) == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
          update = on_end(*event);
        } else {
          report_error(*event, route_.name);
        }
        break;
      default:
        break;
    }
    if (update) return update;
  }
  if (std::optional<Update> update = past_marker()) return update;
  return take_assignment(now);
}

std::optional<Source::Update> Source::on_message(const rd_kafka_message_t& message) {
  const auto found = positions_.find(PartitionId{message.partition});
  if (found == positions_.end()) return std::nullopt;
  const Offset next = found->second.next;
  std::int64_t low = 0;
  const bool backwards = message.offset < next.value;
  std::int64_t high = backwards || tells_log_end_ ? extent(found->first).end.value : 0;
  if (backwards) {
    // A Fetch that failed since has wiped the figure, and guessing would repeat records or lose them.
    if (high <= message.offset) {
      require(rd_kafka_query_watermark_offsets(client_.get(), route_.from.c_str(), message.partition, &low,
                                               &high, patient_timeout_ms),
              "find the end of a partition that went backwards");
    }
    if (high >= next.value) return std::nullopt;  // Only a record fetched twice.
    log::error("{}: partition {} ends at offset {}, before our position {}; reading it again from {}",
               route_.name, message.partition, high, next.value, message.offset);
  }
  const OffsetRange expired = advance(found->first, {message.offset});
  found->second.next = {message.offset + 1};
  found->second.flowing = true;
  return Fetched{found->first, to_record(message), {std::max(message.offset + 1, high)}, backwards, expired};
}

std::optional<Source::Update> Source::on_end(rd_kafka_event_t& event) {
  const Position end{rd_kafka_event_topic_partition(&event)};
  if (!end) return std::nullopt;
  const auto found = positions_.find(PartitionId{end->partition});
  if (found == positions_.end() || end->offset <= found->second.next.value) return std::nullopt;
  return CaughtUp{found->first, {end->offset}, advance(found->first, {end->offset})};
}

// Schedules fire only once the end has been reached, and `on_end` hears of it a whole long poll later.
std::optional<Source::Update> Source::past_marker() {
  if (route_.schedule == Schedule::none) return std::nullopt;
  for (const auto& [id, position] : positions_) {
    if (!position.flowing) continue;
    const Offset next = position_of(*client_, route_.from, static_cast<std::int32_t>(id));
    if (next > position.next) return CaughtUp{id, next, advance(id, next)};
  }
  return std::nullopt;
}

std::optional<Source::Update> Source::on_rebalance(rd_kafka_event_t& event, SteadyTime now) {
  rebalance_detector_.settled();
  wake_();  // Commits may go again, even if this event leads to no update.
  std::vector<PartitionId> partitions;
  for (const auto& element : elements(*rd_kafka_event_topic_partition_list(&event))) {
    partitions.push_back(PartitionId{element.partition});
  }
  if (rd_kafka_event_error(&event) == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS) {
    return on_offer(std::move(partitions), now);
  }
  if (offered_) {
    std::erase_if(*offered_, [&](PartitionId id) { return std::ranges::count(partitions, id) > 0; });
    if (offered_->empty()) offered_.reset();
  }
  return on_revoke(partitions, now);
}

// When the topic's metadata changes, librdkafka joins again without waiting for our answer to its last
// event. So here and in on_revoke, an earlier offer or revoke may still be open.
std::optional<Source::Update> Source::on_offer(std::vector<PartitionId> partitions, SteadyTime now) {
  ever_assigned_ = true;
  const bool adds = cooperative();
  if (adds && offered_) partitions.insert(partitions.end(), offered_->begin(), offered_->end());
  offered_ = std::move(partitions);
  if (adds || revoked_ || positions_.empty()) return take_assignment(now);

  std::vector<PartitionId> replaced;
  replaced.reserve(positions_.size());
  for (const auto& [id, position] : positions_) replaced.push_back(id);
  return on_revoke(replaced, now);
}

Source::Update Source::on_revoke(std::span<const PartitionId> partitions, SteadyTime now) {
  std::vector<PartitionId> all = revoked_.value_or(std::vector<PartitionId>{});
  for (const PartitionId id : partitions) {
    if (positions_.contains(id) && std::ranges::count(all, id) == 0) all.push_back(id);
  }
  revoked_ = all;
  if (rd_kafka_assignment_lost(client_.get()) == 0) return Revoked{std::move(all)};
  release(now);
  return Lost{std::move(all)};
}

std::optional<Source::Update> Source::take_assignment(SteadyTime now) {
  if (!offered_ || revoked_) return std::nullopt;
  if (declining_) offered_->clear();
  const PartitionList list = list_of(*offered_);
  if (!offered_->empty() && now < prepare_at_) return std::nullopt;
  std::optional<Assigned> assigned = offered_->empty() ? Assigned{} : prepare(*list);
  if (!assigned) {
    prepare_at_ = now + prepare_interval;
    return std::nullopt;
  }
  if (awaits_last_owner(*assigned, now)) {
    prepare_at_ = now + (drain_heartbeat_interval / 10);
    return std::nullopt;
  }
  offered_.reset();
  // An eager member that has joined again meanwhile owns nothing, and will get another offer.
  if (!cooperative() && rebalance_detector_.has_joined()) return std::nullopt;

  for (auto& element : elements(*list)) {
    positions_[PartitionId{element.partition}] = {.next = {std::max<std::int64_t>(element.offset, 0)},
                                                  .known = element.offset > 0};
    if (element.offset < 0) element.offset = RD_KAFKA_OFFSET_BEGINNING;
  }
  if (cooperative()) {
    require(Error{rd_kafka_incremental_assign(client_.get(), list.get())}, "take partitions");
  } else {
    require(rd_kafka_assign(client_.get(), list.get()), "take partitions");
  }
  return std::move(*assigned);
}

bool Source::awaits_last_owner(const Assigned& assigned, SteadyTime now) {
  std::map<PartitionId, std::int64_t> drain_heartbeat;
  for (const auto& [id, start] : assigned.starts) {
    if (start && start->drain_heartbeat != 0) drain_heartbeat[id] = start->drain_heartbeat;
  }
  if (std::exchange(drain_heartbeat_, drain_heartbeat) != drain_heartbeat) drain_heartbeat_seen_at_ = now;
  const bool waits =
      !drain_heartbeat.empty() && now < drain_heartbeat_seen_at_ + (3 * drain_heartbeat_interval);
  count_probe(Probe::last_owner_awaited, waits);
  return waits;
}

std::optional<Source::Assigned> Source::prepare(rd_kafka_topic_partition_list_t& list) {
  try {
    Assigned assigned;
    // The consumer asks, because the producer's connections may be stuck behind sends that get no answer.
    if (pins_target_partitions(route_)) assigned.target_partitions = count_partitions(*client_, route_.to);
    for (std::size_t index = 0; auto& start : read_commits(*client_, list)) {
      assigned.starts[PartitionId{elements(list)[index++].partition}] = std::move(start);
    }
    if (route_.schedule != Schedule::none) find_store_partitions(assigned);
    return assigned;
  } catch (const QueryError& error) {
    count_probe(Probe::offsets_unreadable);
    log::warn("{}: {}", route_.name, error.what());
    return std::nullopt;
  }
}

void Source::find_store_partitions(Assigned& assigned) {
  const std::int32_t store_partitions = count_partitions(*client_, route_.store);
  std::optional<Checkpoint> first;
  for (auto& [id, start] : assigned.starts) {
    Checkpoint checkpoint = start.value_or(Checkpoint{});
    if (!checkpoint.store_partition)
      checkpoint.store_partition = {static_cast<std::int32_t>(id) % store_partitions};
    if (checkpoint.store_partition->partition >= store_partitions) {
      throw QueryError{fmt::format(
          "cannot take partition {}: its schedules are in partition {} of {}, which has only {}",
          static_cast<int>(id), checkpoint.store_partition->partition, route_.store, store_partitions)};
    }
    // A partition that growth has added has to look for cancels from where the older ones do.
    if (!checkpoint.scan_offsets) {
      if (!first)
        first = read_commits(*client_, *list_of(std::array{PartitionId{0}})).front().value_or(Checkpoint{});
      checkpoint.scan_offsets = first->scan_offsets;
    }
    start = std::move(checkpoint);
  }
}

void Source::release(SteadyTime now) {
  if (!revoked_) return;
  const std::vector<PartitionId> partitions = std::move(*revoked_);
  revoked_.reset();
  std::vector<PartitionId> paused;
  for (const PartitionId id : partitions) {
    if (positions_.at(id).paused) paused.push_back(id);
    positions_.erase(id);
  }
  // A pause would outlast the assignment, and stall the partition if it came back.
  if (!paused.empty()) rd_kafka_resume_partitions(client_.get(), list_of(paused).get());

  rebalance_detector_.expect_join(now);
  if (cooperative()) {
    require(Error{rd_kafka_incremental_unassign(client_.get(), list_of(partitions).get())},
            "release partitions");
  } else {
    require(rd_kafka_assign(client_.get(), nullptr), "release partitions");
  }
}

void Source::commit(const core::Commit& commit, SteadyTime now) {
  // While it waits for us to release partitions, the consumer does not join.
  commit_put_off_ = !revoked_ && rebalance_detector_.may_join(now);
  if (commit_put_off_) {
    wake_();
    return;
  }
  const PartitionList list = to_offsets(route_.from, commit);
  require(rd_kafka_commit_queue(client_.get(), list.get(), event_queue_.get(), nullptr, nullptr), "commit");
}

core::CommitOutcome Source::on_commit(rd_kafka_event_t& event) {
  const auto error = first_error(rd_kafka_event_error(&event), rd_kafka_event_topic_partition_list(&event));
  if (error != RD_KAFKA_RESP_ERR_NO_ERROR)
    log::warn("{}: a commit failed: {}", route_.name, rd_kafka_err2str(error));
  return commit_outcome(error);
}

std::optional<Membership> Source::membership(SteadyTime now) const {
  Membership result;
  result.metadata.reset(rd_kafka_consumer_group_metadata(client_.get()));
  if (char* id = rd_kafka_memberid(client_.get())) {
    result.member_id = id;
    rd_kafka_mem_free(client_.get(), id);
  }
  // Asked afterwards, so that the generation is one whose assignment we have acted on.
  if (!result.metadata || result.member_id.empty() || joining(now) ||
      rd_kafka_assignment_lost(client_.get()) != 0)
    return std::nullopt;
  return result;
}

OffsetRange Source::extent(PartitionId partition) const {
  OffsetRange range{};
  rd_kafka_get_watermark_offsets(client_.get(), route_.from.c_str(), static_cast<std::int32_t>(partition),
                                 &range.begin.value, &range.end.value);
  return range;
}

OffsetRange Source::advance(PartitionId partition, Offset to) {
  Cursor& position = positions_.at(partition);
  const Offset from = std::exchange(position.next, to);
  // Compaction and transactions leave gaps too, but only retention moves the start of the log.
  if (!std::exchange(position.known, true) || to <= from) return {from, from};
  return {from, std::clamp(extent(partition).begin, from, to)};
}

void Source::pause(PartitionId partition) {
  positions_.at(partition).paused = true;
  rd_kafka_pause_partitions(client_.get(), list_of(std::array{partition}).get());
}

void Source::resume(PartitionId partition) {
  Cursor& position = positions_.at(partition);
  // Before 2.4, resuming a partition that is running rewinds it.
  if (!std::exchange(position.paused, false)) return;
  rd_kafka_resume_partitions(client_.get(), list_of(std::array{partition}).get());
  // A resume leaves the fetcher asleep for up to a second. A seek, even to where it stands, wakes it.
  seek(partition, position.next);
}

void Source::seek(PartitionId partition, Offset to) {
  positions_.at(partition).next = to;
  positions_.at(partition).flowing = false;
  const PartitionList list = list_of(std::array{partition});
  elements(*list).front().offset = to.value;
  const Error ignored{rd_kafka_seek_partitions(client_.get(), list.get(), 0)};
}

void Source::leave() {
  require(Error{rd_kafka_consumer_close_queue(client_.get(), event_queue_.get())}, "leave the group");
}

bool Source::cooperative() const {
  const char* protocol = rd_kafka_rebalance_protocol(client_.get());
  return protocol != nullptr && std::string_view{protocol} == "COOPERATIVE";
}

PartitionList Source::list_of(std::span<const PartitionId> partitions) const {
  return kafka::list_of(route_.from, partitions);
}

}  // namespace tarry::kafka
