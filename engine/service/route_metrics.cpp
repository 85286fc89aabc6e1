#include "engine/service/route_metrics.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "engine/base/text.hpp"
#include "engine/config/config_file.hpp"
#include "engine/formats/command_record.hpp"
#include "engine/kafka/partitioner.hpp"
#include "engine/os/clocks.hpp"
#include "engine/os/log.hpp"
#include "engine/sinks/added_headers.hpp"

namespace tarry::service {

namespace {

using namespace std::chrono_literals;
using core::Disposition;

constexpr Duration stalled_after = 30s;

log::Fields fields_of(const Route& route, const SendId& record) {
  return {route.name, static_cast<std::int32_t>(record.partition), record.offset.value};
}

}  // namespace

void RouteMetrics::on_send_result(const core::SendResult& result, core::SendDisposition outcome, Now now) {
  const Disposition disposition = outcome.disposition;
  if (disposition == Disposition::delivered) {
    const Duration late = std::max(now.wall - outcome.due, Duration::zero());
    const auto bucket = std::ranges::lower_bound(Lateness::bounds, late) - Lateness::bounds.begin();
    ++lateness_.counts.at(static_cast<std::size_t>(bucket));
    lateness_.total += late;
    ++delivered_;
    return;
  }
  {
    const std::lock_guard lock{mutex_};
    if (disposition == Disposition::dead_lettered) ++stats_.dead_lettered;
    if (disposition == Disposition::dropped) ++stats_.dropped;
    if (disposition == Disposition::retried || disposition == Disposition::resent) ++stats_.retries;
  }
  if (disposition == Disposition::retried || disposition == Disposition::given_up ||
      disposition == Disposition::dropped)
    log_failure(result, outcome, now.steady);
}

void RouteMetrics::publish_deliveries() {
  if (stats_.delivered == delivered_) return;
  const std::lock_guard lock{mutex_};
  stats_.delivered = delivered_;
  stats_.lateness = lateness_;
}

void RouteMetrics::log_failure(const core::SendResult& result, core::SendDisposition outcome,
                               SteadyTime now) {
  const Disposition disposition = outcome.disposition;
  const log::Scope about{fields_of(route_, result.send_id)};
  const std::string id = sinks::record_id(route_.from, result.send_id);
  const std::string reason = quote(result.reason, 300);
  if (disposition == Disposition::dropped) {
    log::error("{}: dropped {} ({} so far): {}", route_.name, id, stats_.dropped, reason);
  } else if (disposition == Disposition::given_up && route_.on_give_up == GiveUp::dead_letter) {
    log::error("{}: gave up on {}, which goes to {}: {}", route_.name, id, route_.dead_letter, reason);
  } else if (disposition == Disposition::given_up) {
    log::error("{}: {} is blocked, with all that must follow it: {}", route_.name, id, reason);
  } else if (now >= next_retry_log_at_) {
    next_retry_log_at_ = now + 1s;
    if (outcome.failures == 0)
      return log::warn("{}: {} must wait for its target, and has used up no attempt: {}", route_.name, id,
                       reason);
    log::warn("{}: {} failed its attempt {}, and will be tried again: {}", route_.name, id, outcome.failures,
              reason);
  }
}

void RouteMetrics::on_misplaced(const core::MisplacedRecord& misplaced) const {
  const log::Scope about{fields_of(route_, misplaced.send_id)};
  const auto name_of = [](KeyHash hash) {
    return config::key_hash_names().at(static_cast<std::size_t>(hash));
  };
  std::string other_name;
  for (const KeyHash hash : {KeyHash::fnv1a, KeyHash::crc32, KeyHash::murmur2}) {
    const auto home =
        kafka::partition_for_key(hash)(misplaced.record->key().value_or(""), misplaced.partitions);
    if (home == misplaced.send_id.partition) other_name = name_of(hash);
  }
  log::warn(
      "{}: {} is not where {} puts its key among {} partitions (at least {} such records so far). {}. Until "
      "then, key order across a growth of the topic is not assured",
      route_.name, sinks::record_id(route_.from, misplaced.send_id), name_of(route_.partitioner),
      misplaced.partitions, misplaced.total_so_far,
      !other_name.empty()
          ? fmt::format(R"(It is where {0} puts it: if the producers use that, set partitioner = "{0}")",
                        other_name)
          : "Either `partitioner` is wrong, and is better left out, or `settle` is too short");
}

void RouteMetrics::on_schedule_event(const core::ScheduleEvent& event) {
  const std::lock_guard lock{mutex_};
  if (event.kind == core::ScheduleEvent::Kind::cancelled) {
    ++stats_.cancelled;
    return;
  }
  if (event.kind == core::ScheduleEvent::Kind::unmatched_cancel) {
    ++stats_.unmatched_cancels;
    return;
  }
  const std::string id = sinks::record_id(route_.from, event.send_id);
  const log::Scope about{fields_of(route_, event.send_id)};
  if (event.kind == core::ScheduleEvent::Kind::skipped) {
    if (std::has_single_bit(++stats_.dropped)) {
      log::warn(
          "{}: {} was overdue by more than a day when the route first started, so it does not fire ({} "
          "dropped so far)",
          route_.name, id, stats_.dropped);
    }
    return;
  }
  if (event.kind == core::ScheduleEvent::Kind::missing_from_store) {
    ++stats_.expired;
    log::error("{}: {} is due, but {} no longer has it", route_.name, id, route_.store);
    return;
  }
  ++stats_.unreadable;
  if (route_.on_give_up == GiveUp::drop) ++stats_.dropped;
  const std::string consequence = route_.on_give_up == GiveUp::drop    ? "is dropped"
                                  : route_.on_give_up == GiveUp::block ? "is kept in " + route_.store
                                                                       : "goes to " + route_.dead_letter;
  log::error("{}: {} cannot be scheduled, and {}: {}", route_.name, id, consequence, event.reason);
}

void RouteMetrics::on_command_event(const core::CommandEvent& event) {
  using enum core::CommandEvent::Kind;
  const RouteCommand& command = event.command;
  const log::Scope about{command.names_record() ? fields_of(route_, {.partition = command.partition,
                                                                     .offset = command.record.offset})
                                                : log::Fields{route_.name}};
  const std::string text = formats::describe_command(command, route_.from);
  if (event.kind == received) log::info("{}: an operator has given the command: {}", route_.name, text);
  if (event.kind == lacks_dead_letter_topic)
    log::error("{}: has no `dead_letter` topic, and so ignores the command: {}", route_.name, text);
  if (event.kind != took_effect) return;
  log::info("{}: carried out the command: {}", route_.name, text);
  const std::lock_guard lock{mutex_};
  if (command.kind == RouteCommand::Kind::drop) ++stats_.dropped;
}

void RouteMetrics::on_expired(PartitionId partition, OffsetRange range) {
  if (range.begin >= range.end) return;
  const log::Scope about{fields_of(route_, {.partition = partition, .offset = range.begin})};
  log::error(
      "{}: offsets {} to {} of partition {} were deleted before they were forwarded; raise the retention of "
      "{}",
      route_.name, range.begin.value, range.end.value - 1, static_cast<int>(partition), route_.from);
  const std::lock_guard lock{mutex_};
  stats_.expired += static_cast<std::uint64_t>(range.end - range.begin);
}

void RouteMetrics::on_untrusted_timestamp(PartitionId partition, const PackedRecord& record) {
  const std::lock_guard lock{mutex_};
  if (!std::has_single_bit(++stats_.odd_timestamps)) return;
  const log::Scope about{fields_of(route_, {.partition = partition, .offset = record.offset()})};
  log::warn("{}: {} has {}, so its delay counts from its first read ({} such records so far)", route_.name,
            sinks::record_id(route_.from, {.partition = partition, .offset = record.offset()}),
            record.timestamp() ? "a timestamp over an hour ahead" : "no timestamp", stats_.odd_timestamps);
}

bool RouteMetrics::wants_status(SteadyTime now) const {
  return !status_updated_at_ || now >= *status_updated_at_ + 900ms;
}

void RouteMetrics::update_status(const std::vector<core::PartitionStatus>& partitions,
                                 const std::function<Offset(PartitionId)>& end_of, RouteState state,
                                 Now now) {
  const auto earlier = std::exchange(first_in_line_, {});
  const std::lock_guard lock{mutex_};
  stats_.lag = stats_.buffered_bytes = stats_.stalled_partitions = stats_.pending = stats_.blocked = 0;
  stats_.oldest_overdue = {};
  for (const core::PartitionStatus& status : partitions) {
    const PartitionId id = status.partition;
    const std::int64_t lag = std::max<std::int64_t>(end_of(id) - status.needed_from, 0);
    stats_.lag += static_cast<std::uint64_t>(lag);
    stats_.buffered_bytes += status.buffered_bytes;
    stats_.pending += status.pending_schedules;
    stats_.blocked += status.blocked_records;
    if (status.due > WallTime{})
      stats_.oldest_overdue = std::max(stats_.oldest_overdue, now.wall - status.due.value_or(now.wall));
    if (state.paused || (status.due ? *status.due > now.wall : lag == 0)) continue;
    const auto found = earlier.find(id);
    FirstInLine& first = first_in_line_[id] = found != earlier.end() && found->second.offset == status.next
                                                  ? found->second
                                                  : FirstInLine{status.next, now.steady};
    if (check_stalled(id, first, now.steady)) ++stats_.stalled_partitions;
  }
  stats_.partitions = partitions.size();
  stats_.ready = state.ready;
  stats_.paused = state.paused;
  status_updated_at_ = now.steady;
}

bool RouteMetrics::check_stalled(PartitionId partition, FirstInLine& first, SteadyTime now) const {
  if (now < first.since + stalled_after) return false;
  if (!std::exchange(first.stall_logged, true)) {
    const log::Scope about{fields_of(route_, {.partition = partition, .offset = first.offset})};
    log::warn("{}: partition {} has been stalled at offset {} for 30 s", route_.name,
              static_cast<int>(partition), first.offset.value);
  }
  return true;
}

Stats RouteMetrics::stats() const {
  const std::lock_guard lock{mutex_};
  Stats copy = stats_;
  if (status_updated_at_) copy.age = os::read_clocks().steady - *status_updated_at_;
  return copy;
}

}  // namespace tarry::service
