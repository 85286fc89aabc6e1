#include "engine/kafka/start/route_start.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "engine/base/target.hpp"
#include "engine/core/delay/key_placement.hpp"
#include "engine/formats/start_position.hpp"
#include "engine/kafka/client.hpp"
#include "engine/kafka/offset_commit.hpp"
#include "engine/kafka/partition_list.hpp"
#include "engine/kafka/partitioner.hpp"
#include "engine/kafka/properties.hpp"
#include "engine/kafka/queries.hpp"
#include "engine/kafka/start/earlier_forwarding.hpp"
#include "engine/kafka/start/read_records.hpp"
#include "engine/os/clocks.hpp"
#include "engine/os/log.hpp"

namespace tarry::kafka {
namespace {

using Kind = formats::StartPosition::Kind;

// A new client takes four steps: it bootstraps, finds the leaders, connects to them, and fetches.
constexpr Duration connect_and_fetch_timeout = 4 * query_timeout;

std::map<PartitionId, Offset> offsets_of(const std::vector<std::optional<Checkpoint>>& commits) {
  std::map<PartitionId, Offset> offsets;
  for (std::int32_t partition = 0; const std::optional<Checkpoint>& commit : commits) {
    if (commit) offsets[PartitionId{partition}] = commit->offset;
    ++partition;
  }
  return offsets;
}

std::int32_t settled_count_of(const Checkpoint& commit) {
  return commit.scan_offsets ? commit.scan_offsets->settled_count : commit.settled_count;
}

}  // namespace

RouteStart::RouteStart(const Route& route, const Config& config)
    : route_{&route},
      config_{&config},
      client_{make_client(RD_KAFKA_CONSUMER, group_offsets_conf(route, config.kafka))} {
  await_brokers(*client_, route.from);
}

void RouteStart::establish(std::optional<std::int32_t> earlier_count) {
  const std::optional<Offsets> offsets = plan();
  if (!offsets) return;
  const std::int32_t settled_count =
      std::min(first_settled_count(*offsets), earlier_count.value_or(partitions_));
  const core::Commit commit = first_commit(*offsets, settled_count);
  // Instances that start together all make a first commit, and Kafka keeps the last. The one with the
  // smallest count has to stand. So an instance looks just before it commits, and again for a commit that
  // crossed its own.
  const auto knows_as_much = [&](const std::optional<Checkpoint>& standing) {
    return standing && settled_count_of(*standing) <= settled_count;
  };
  for (int looks = 0; looks < 2; ++looks) {
    if (std::ranges::any_of(read_commits(*client_, *all_partitions()), knows_as_much)) return;
    commit_unless_group_has_members(commit);
  }
}

void RouteStart::commit_unless_group_has_members(const core::Commit& commit) {
  for (const PartitionList& list : to_offset_lists(route_->from, commit)) {
    const Queue replies{rd_kafka_queue_new(client_.get())};
    rd_kafka_commit_queue(client_.get(), list.get(), replies.get(), nullptr, nullptr);
    const Event reply{rd_kafka_queue_poll(replies.get(), query_timeout_ms)};
    const rd_kafka_resp_err_t error = reply ? first_error(rd_kafka_event_error(reply.get()),
                                                          rd_kafka_event_topic_partition_list(reply.get()))
                                            : RD_KAFKA_RESP_ERR__TIMED_OUT;
    // A group that has a member refuses an outsider's commit. That member has then established the start.
    if (error == RD_KAFKA_RESP_ERR_REBALANCE_IN_PROGRESS ||
        commit_outcome(error) == core::CommitOutcome::expelled)
      return;
    if (error != RD_KAFKA_RESP_ERR_NO_ERROR)
      throw QueryError{fmt::format("cannot commit its first offsets yet: {}", rd_kafka_err2str(error))};
  }
}

core::Commit RouteStart::first_commit(const Offsets& offsets, std::int32_t settled_count) {
  // Any broker takes this size, and the route has yet to learn the limit of these.
  core::Commit commit{.checkpoints = {}, .metadata_limit = {formats::MetadataLimit::smallest}};
  if (route_->schedule == Schedule::none) {
    for (const auto& [id, offset] : offsets)
      commit.checkpoints[id] = {.offset = offset, .settled_count = settled_count};
    return commit;
  }
  // Another group's offsets are not of one moment, so a cancel may lie before them and its schedule after.
  ScanOffsets scan_offsets{settled_count};
  if (formats::parse_start_position(route_->start).kind != Kind::group)
    std::ranges::copy(offsets | std::views::values, std::back_inserter(scan_offsets.positions));
  for (const auto& [id, offset] : offsets)
    commit.checkpoints[id] = {.offset = offset, .scan_offsets = scan_offsets};
  if (route_->schedule != Schedule::etf1 || !route_->start.empty()) return commit;
  // After an outage, etf1's scheduler fires what it has missed since midnight, and leaves the rest.
  const WallTime due_before = os::read_clocks().wall - std::chrono::hours{24};
  for (const auto& [id, end] : read_end_offsets(*client_, *all_partitions())) {
    if (end > offsets.at(id)) commit.checkpoints.at(id).skipped_schedules = {end, due_before};
  }
  return commit;
}

std::optional<RouteStart::Offsets> RouteStart::plan() {
  discard_events(*client_);
  partitions_ = count_partitions(*client_, route_->from);
  const std::vector<std::optional<Checkpoint>> commits = read_commits(*client_, *all_partitions());
  const auto uses_store = [](const auto& commit) { return commit && commit->store_partition; };
  if (route_->schedule == Schedule::none && std::ranges::any_of(commits, uses_store)) {
    throw ConfigError{fmt::format(
        R"(the route "{0}" has no `schedule`, but its group has put schedules into a store, by default {1}.schedules. )"
        R"(They would never fire. Set `schedule` again until they have. Then give the route a new `group`, and start = "group:{1}")",
        route_->name, route_->group)};
  }
  if (const Offsets committed = offsets_of(commits); !committed.empty()) {
    log_start(committed, "the offsets of its group");
    return std::nullopt;
  }
  if (const std::string sign = sign_of_earlier_run(); !sign.empty()) {
    // Another instance may have started a moment ago, and left that sign.
    if (!offsets_of(read_commits(*client_, *all_partitions())).empty()) return plan();
    throw ConfigError{fmt::format(
        R"(the group {} of the route "{}" has no offsets, but {}. If the route had another name or group, set `group` to )"
        R"(the old one. Otherwise say where to begin, with start = "latest", "earliest", "group:NAME" or a time)",
        route_->group, route_->name, sign)};
  }
  Offsets offsets = first_offsets();
  log_start(offsets, fmt::format("\"{}\", since its group is new",
                                 route_->start.empty() ? "earliest" : route_->start));
  return offsets;
}

std::string RouteStart::sign_of_earlier_run() {
  if (!route_->start.empty()) return {};
  if (const auto store = find_abandoned_store(*client_, *route_, *config_))
    return fmt::format("{} holds schedules from {}, which this route would not fire", *store, route_->from);
  if (const auto topic = find_forwarded_records(*client_, *route_, *config_))
    return fmt::format("{} holds records from {}, which would be sent again", *topic, route_->from);
  return {};
}

RouteStart::Offsets RouteStart::first_offsets() {
  const formats::StartPosition start = formats::parse_start_position(route_->start);
  if (start.kind == Kind::earliest)
    return read_offsets_at(*client_, *all_partitions(), RD_KAFKA_OFFSET_BEGINNING);
  if (start.kind == Kind::latest) return read_end_offsets(*client_, *all_partitions());
  if (start.kind == Kind::time) {
    // The ends are read first, so that a record that is written between the two queries is not skipped.
    Offsets offsets = read_end_offsets(*client_, *all_partitions());
    for (const auto& [id, offset] :
         read_offsets_at(*client_, *all_partitions(), start.time.time_since_epoch().count()))
      offsets[id] = offset;
    return offsets;
  }
  Route other = *route_;
  if (start.kind == Kind::group) other.group = start.group;
  const Client reader = make_client(RD_KAFKA_CONSUMER, group_offsets_conf(other, config_->kafka));
  await_brokers(*reader, route_->from);
  const Offsets offsets = offsets_of(read_commits(*reader, *all_partitions()));
  if (!offsets.empty()) return offsets;
  throw ConfigError{fmt::format(R"(the route "{}" has start = "{}", but the group {} has no offsets for {})",
                                route_->name, route_->start, other.group, route_->from)};
}

std::int32_t RouteStart::first_settled_count(const Offsets& offsets) {
  constexpr std::int64_t oldest_offsets_read = 1000;  // Of each partition.
  const bool is_schedule_route = route_->schedule != Schedule::none;
  std::vector<core::PartitionForKey> partitioners = possible_partitioners(*route_);
  if (is_schedule_route) {
    // Under "auto" the cancel scan is always active, so an earlier expansion makes no difference.
    if (route_->partitioner == KeyHash::automatic || route_->partitioner == KeyHash::none) return partitions_;
    partitioners = {partition_for_key(route_->partitioner)};
  }
  if (partitioners.empty()) return 0;
  const Ranges logs = read_log_ranges(*client_, route_->from);
  // After a recent expansion, producers may go on writing by the count of records that the route skips.
  const auto is_skipped_into = [&](const auto& log) {
    return offsets.contains(log.first) && offsets.at(log.first) > log.second.begin;
  };
  const bool ignores_skipped = std::ranges::any_of(logs, is_skipped_into) && has_settled(logs);
  Ranges oldest;
  for (const auto& [id, log] : logs) {
    const Offset begin =
        ignores_skipped && offsets.contains(id) ? std::max(log.begin, offsets.at(id)) : log.begin;
    if (begin < log.end) oldest[id] = {begin, std::min(log.end, begin + oldest_offsets_read)};
  }
  std::multimap<Timestamp, core::KeyPlacement::PlacedKey> by_age;
  const auto note_key = [&](PartitionId id, const Record& record) {
    if (record.key) by_age.insert({timestamp_of(record), {id, *record.key}});
  };
  if (!read_records(*route_, config_->kafka, route_->from, oldest, note_key, connect_and_fetch_timeout))
    throw QueryError{fmt::format("cannot read the oldest records of {} yet", route_->from)};
  std::vector<core::KeyPlacement::PlacedKey> keys;
  keys.reserve(by_age.size());
  for (auto& [timestamp, key] : by_age) keys.push_back(std::move(key));
  return core::KeyPlacement{partitioners}.earliest_count(keys, partitions_);
}

bool RouteStart::has_settled(const Ranges& logs) {
  const PartitionId newest{partitions_ - 1};
  if (!logs.contains(newest)) return false;
  const auto since = std::chrono::floor<std::chrono::milliseconds>(os::read_clocks().wall - route_->settle);
  const Offsets recent = read_offsets_at(*client_, *list_of(route_->from, std::vector{newest}),
                                         since.time_since_epoch().count());
  return !recent.contains(newest) || recent.at(newest) > logs.at(newest).begin;
}

TopicIdentities RouteStart::identify_topics() {
  return try_read_topic_ids(*client_, topics_and_store_of(*route_));
}

void RouteStart::log_start(const Offsets& offsets, const std::string& where) {
  if (std::exchange(logged_start_, where) == where) return;
  std::string count = "an unknown number of";
  try {
    const Offsets ends = read_end_offsets(*client_, *all_partitions());
    std::int64_t total = 0;
    for (auto [id, begin] : read_offsets_at(*client_, *all_partitions(), RD_KAFKA_OFFSET_BEGINNING)) {
      if (const auto found = offsets.find(id); found != offsets.end() && found->second <= ends.at(id))
        begin = std::max(begin, found->second);
      total += std::max<std::int64_t>(ends.at(id) - begin, 0);
    }
    count = std::to_string(total);
  } catch (const QueryError& error) {
    log::warn("{}: {}", route_->name, error.what());
  }
  log::info("{}: begins at {}, with {} records of {} to read", route_->name, where, count, route_->from);
}

PartitionList RouteStart::all_partitions() const { return kafka::all_partitions(route_->from, partitions_); }

}  // namespace tarry::kafka
