#pragma once

#include <array>
#include <concepts>
#include <string_view>
#include <type_traits>

#include "props/history/spec.hpp"

// Names every field of the events and of the spec, once. Writing a history, reading one and computing a run's
// digest all go through these lists, so none of them can miss a field that the others have.
//
// `for_each_field(object, visit)` calls `visit(name, field)` for a field that is always in the file, and
// `visit(name, field, Optional{})` for one that is left out while it is empty, false or zero.
namespace tarry::props {

struct Optional {};

/// Matches T, const or not.
template <typename Object, typename T>
concept Is = std::same_as<std::remove_const_t<Object>, T>;

/// The value of "type" for each alternative of Event. A dead letter is a Delivered with a type of its own.
inline constexpr auto event_types = std::to_array<std::string_view>({"produced",
                                                                     "cancelled",
                                                                     "delivered",
                                                                     "dropped",
                                                                     "fetched",
                                                                     "assigned",
                                                                     "committed",
                                                                     "committed_in_other_group",
                                                                     "released",
                                                                     "fault",
                                                                     "instance",
                                                                     "buffer_peak",
                                                                     "end",
                                                                     "stop_requested",
                                                                     "rebalance_announced",
                                                                     "joining",
                                                                     "commit_refused",
                                                                     "attempt_failed",
                                                                     "unreachable",
                                                                     "network_slow",
                                                                     "leader_away",
                                                                     "coordinator_away",
                                                                     "transaction_open",
                                                                     "topic_grew",
                                                                     "clock_off",
                                                                     "deleted",
                                                                     "topic_deleted",
                                                                     "command",
                                                                     "batch_overtaken"});
static_assert(event_types.size() == std::variant_size_v<Event>);
inline constexpr std::string_view dead_letter_type = "dead_lettered";

// The names of each enumeration's values, in order.
constexpr auto names_of(InstanceChanged::State /*any*/) {
  return std::to_array<std::string_view>({"started", "stopped", "killed", "expelled", "failed"});
}
constexpr auto names_of(AttemptFailed::Destination /*any*/) {
  return std::to_array<std::string_view>({"target", "dead_letter", "store"});
}
constexpr auto names_of(AttemptFailed::Outcome /*any*/) {
  return std::to_array<std::string_view>({"refused", "rejected", "unanswered", "answer_lost"});
}
constexpr auto names_of(Unreachable::Cause /*any*/) {
  return std::to_array<std::string_view>({"frozen", "cut_off", "throttled", "disconnected", "late_request"});
}
constexpr auto names_of(Deleted::Cause /*any*/) {
  return std::to_array<std::string_view>({"retention", "compaction", "request"});
}
constexpr auto names_of(CommandRecorded::Kind /*any*/) {
  return std::to_array<std::string_view>({"pause", "resume", "skip", "drop", "cancel", "fire"});
}
constexpr auto names_of(Ordering /*any*/) {
  return std::to_array<std::string_view>({"key", "partition", "none"});
}
constexpr auto names_of(Target /*any*/) {
  return std::to_array<std::string_view>({"kafka", "handler", "amqp", "http"});
}

template <typename T>
concept NamedEnum = requires(T value) { names_of(value); };

void for_each_field(Is<SendOrder> auto& order, auto&& visit) {
  visit("producer", order.producer);
  visit("appended", order.appended);
}

void for_each_field(Is<TopicPartition> auto& place, auto&& visit) {
  visit("topic", place.topic);
  visit("partition", place.partition);
}

void for_each_field(Is<Produced> auto& event, auto&& visit) {
  visit("id", event.id);
  visit("topic", event.topic);
  visit("partition", event.partition);
  visit("partitions", event.partitions);
  visit("offset", event.offset);
  visit("key", event.key);
  visit("sent", event.sent);
  visit("timestamp", event.timestamp);
  visit("due", event.due, Optional{});
  visit("bytes", event.bytes, Optional{});
  visit("fingerprint", event.fingerprint, Optional{});
  visit("send_order", event.send_order, Optional{});
  visit("outputs", event.outputs, Optional{});
  visit("only_for_route", event.only_for_route, Optional{});
  visit("not_awaited", event.not_awaited, Optional{});
}

void for_each_field(Is<Cancelled> auto& event, auto&& visit) { visit("id", event.id); }

void for_each_field(Is<Delivered> auto& event, auto&& visit) {
  visit("id", event.id);
  visit("route", event.route);
  visit("partition", event.partition, Optional{});
  visit("instance", event.instance);
  visit("fingerprint", event.fingerprint, Optional{});
  visit("source", event.source, Optional{});
  visit("claimed_due", event.claimed_due, Optional{});
  visit("started", event.started, Optional{});
  visit("appended", event.appended, Optional{});
  visit("misrouted", event.misrouted, Optional{});
  visit("target_topic", event.target_topic, Optional{});
  visit("broker", event.broker, Optional{});
}

void for_each_field(Is<Dropped> auto& event, auto&& visit) {
  visit("id", event.id);
  visit("route", event.route);
}

void for_each_field(Is<Fetched> auto& event, auto&& visit) {
  visit("route", event.route);
  visit("partition", event.partition);
  visit("begin", event.begin);
  visit("end", event.end);
  visit("instance", event.instance);
  visit("broker", event.broker, Optional{});
}

void for_each_field(Is<Assigned> auto& event, auto&& visit) {
  visit("route", event.route);
  visit("instance", event.instance);
  visit("partitions", event.partitions);
  visit("broker", event.broker, Optional{});
}

void for_each_field(Is<Committed> auto& event, auto&& visit) {
  visit("route", event.route);
  visit("partition", event.partition);
  visit("offset", event.offset);
  visit("instance", event.instance);
  visit("broker", event.broker, Optional{});
}

void for_each_field(Is<CommittedInOtherGroup> auto& event, auto&& visit) {
  visit("route", event.route);
  visit("group", event.group);
  visit("instance", event.instance);
}

void for_each_field(Is<Released> auto& event, auto&& visit) {
  visit("id", event.id);
  visit("route", event.route);
}

void for_each_field(Is<Deleted> auto& event, auto&& visit) {
  visit("topic", event.topic);
  visit("partition", event.partition);
  visit("begin", event.begin);
  visit("end", event.end);
  visit("cause", event.cause);
}

void for_each_field(Is<Fault> auto& event, auto&& visit) {
  visit("kind", event.kind);
  visit("until", event.until);
  visit("instance", event.instance, Optional{});
  visit("route", event.route, Optional{});
  visit("key", event.key, Optional{});
  visit("by", event.by, Optional{});
  visit("broker", event.broker, Optional{});
}

void for_each_field(Is<InstanceChanged> auto& event, auto&& visit) {
  visit("instance", event.instance);
  visit("state", event.state);
  visit("detail", event.detail, Optional{});
}

void for_each_field(Is<BufferPeak> auto& event, auto&& visit) {
  visit("instance", event.instance);
  visit("bytes", event.bytes);
  visit("reached", event.reached);
}

void for_each_field(Is<RunEnded> auto& event, auto&& visit) {
  visit("error", event.error, Optional{});
  visit("failed_assertion", event.failed_assertion, Optional{});
  visit("failed_invariant", event.failed_invariant, Optional{});
}

void for_each_field(Is<StopRequested> auto& event, auto&& visit) { visit("instance", event.instance); }

void for_each_field(Is<RebalanceAnnounced> auto& event, auto&& visit) {
  visit("route", event.route);
  visit("instance", event.instance);
}

void for_each_field(Is<Joining> auto& event, auto&& visit) {
  visit("route", event.route);
  visit("instance", event.instance);
  visit("keeps", event.keeps);
}

void for_each_field(Is<CommitRefused> auto& event, auto&& visit) {
  visit("route", event.route);
  visit("instance", event.instance);
}

void for_each_field(Is<AttemptFailed> auto& event, auto&& visit) {
  visit("started", event.started);
  visit("until", event.until);
  visit("route", event.route);
  visit("instance", event.instance);
  visit("destination", event.destination);
  visit("outcome", event.outcome);
  visit("ids", event.ids);
  visit("bystanders", event.bystanders, Optional{});
  visit("fails_until", event.fails_until);
  visit("fails_every_record", event.fails_every_record, Optional{});
  visit("breaks_connection", event.breaks_connection, Optional{});
  visit("says_not_now", event.says_not_now, Optional{});
  visit("sequence_partition", event.sequence_partition, Optional{});
  visit("producer_id", event.producer_id, Optional{});
  visit("producer_epoch", event.producer_epoch, Optional{});
  visit("broker", event.broker, Optional{});
}

void for_each_field(Is<Unreachable> auto& event, auto&& visit) {
  visit("until", event.until);
  visit("instance", event.instance);
  visit("cause", event.cause);
}

void for_each_field(Is<NetworkSlow> auto& event, auto&& visit) {
  visit("until", event.until);
  visit("latency", event.latency);
}

void for_each_field(Is<LeaderAway> auto& event, auto&& visit) {
  visit("until", event.until);
  visit("topic", event.topic);
  visit("partition", event.partition, Optional{});
}

void for_each_field(Is<CoordinatorAway> auto& event, auto&& visit) {
  visit("until", event.until);
  visit("route", event.route, Optional{});
}

void for_each_field(Is<TransactionOpen> auto& event, auto&& visit) {
  visit("until", event.until);
  visit("instance", event.instance);
  visit("partitions", event.partitions);
  visit("route", event.route, Optional{});
  visit("by_operator", event.by_operator, Optional{});
}

void for_each_field(Is<TopicGrew> auto& event, auto&& visit) {
  visit("topic", event.topic);
  visit("partitions", event.partitions);
}

void for_each_field(Is<TopicDeleted> auto& event, auto&& visit) {
  visit("until", event.until);
  visit("topic", event.topic);
}

void for_each_field(Is<BatchOvertaken> auto& event, auto&& visit) {
  visit("refused", event.refused);
  visit("topic", event.topic);
  visit("ids", event.ids);
}

void for_each_field(Is<CommandRecorded> auto& event, auto&& visit) {
  visit("route", event.route);
  visit("kind", event.kind);
  visit("id", event.id, Optional{});
}

void for_each_field(Is<ClockOff> auto& event, auto&& visit) {
  visit("until", event.until);
  visit("instance", event.instance);
  visit("by", event.by);
}

void for_each_field(Is<Route> auto& route, auto&& visit) {
  visit("name", route.name);
  visit("from", route.from);
  visit("delay", route.delay);
  visit("ordering", route.ordering);
  visit("target", route.target);
  visit("target_topics", route.target_topics);
  visit("dead_letter", route.dead_letter);
  visit("store", route.store);
  visit("command_topic", route.command_topic, Optional{});
  visit("group", route.group);
  visit("exactly_once", route.exactly_once);
  visit("scheduled", route.scheduled);
  visit("grace", route.grace);
  visit("waits_for_due_time", route.waits_for_due_time);
  visit("names_source", route.names_source);
  visit("gives_up", route.gives_up);
  visit("max_attempts", route.max_attempts);
  visit("give_up_after", route.give_up_after);
  visit("waits_out_outages", route.waits_out_outages);
  visit("searches_all_partitions", route.searches_all_partitions);
  visit("max_backoff", route.max_backoff);
  visit("concurrency", route.concurrency);
  visit("longest_call", route.longest_call);
  visit("time_per_record", route.time_per_record);
  visit("partition_buffer", route.partition_buffer);
  visit("settle", route.settle);
  visit("only_consumes", route.only_consumes, Optional{});
  visit("send_interval", route.send_interval, Optional{});
}

void for_each_field(Is<Timing> auto& timing, auto&& visit) {
  visit("round_trip", timing.round_trip);
  visit("session", timing.session);
  visit("heartbeat", timing.heartbeat);
  visit("metadata_refresh", timing.metadata_refresh);
  visit("reconnect_backoff", timing.reconnect_backoff);
  visit("request", timing.request);
}

void for_each_field(Is<Spec> auto& spec, auto&& visit) {
  visit("routes", spec.routes);
  visit("timing", spec.timing);
  visit("late", spec.late);
  visit("late_max", spec.late_max);
  visit("commit_lag", spec.commit_lag);
  visit("recovery", spec.recovery);
  visit("duplicates", spec.duplicates);
  visit("buffered", spec.buffered);
  visit("dead_lettered", spec.dead_lettered);
  visit("skipped_checks", spec.skipped_checks);
  visit("expected_violations", spec.expected_violations);
  visit("observes_stores", spec.observes_stores);
}

template <typename T>
concept HasFields = requires(T object) { for_each_field(object, [](auto&&...) {}); };

}  // namespace tarry::props
