#include "sim/recorder/group_watcher.hpp"

#include <algorithm>
#include <functional>
#include <span>
#include <utility>

#include "sim/client/consumer_conf.hpp"

namespace tarry::sim {
namespace {

constexpr std::chrono::milliseconds poll_interval{200};
constexpr int request_timeout_ms = 2000;
constexpr std::string_view client_id_prefix = "tarry-sim.instance-";

std::vector<std::int32_t> partitions_of(const rd_kafka_MemberDescription_t& member) {
  std::vector<std::int32_t> partitions;
  if (const auto* list =
          rd_kafka_MemberAssignment_partitions(rd_kafka_MemberDescription_assignment(&member))) {
    for (const auto& element : std::span{list->elems, static_cast<std::size_t>(list->cnt)})
      partitions.push_back(element.partition);
  }
  std::ranges::sort(partitions);
  return partitions;
}

}  // namespace

GroupWatcher::GroupWatcher(Properties properties, Route route, Duration late, HistoryWriter& history_writer)
    : properties_{std::move(properties)},
      route_{std::move(route)},
      slow_answers_{late},
      history_writer_{&history_writer} {
  connect();
  thread_ = std::jthread{std::bind_front(&GroupWatcher::watch_until_stopped, this)};
}

void GroupWatcher::connect() {
  results_.reset();
  client_ = client::make_client(RD_KAFKA_CONSUMER, client::consumer_conf("tarry-sim.watcher", properties_));
  results_.reset(rd_kafka_queue_new(client_.get()));
}

std::string GroupWatcher::client_id_of(int instance) {
  return std::string{client_id_prefix} + std::to_string(instance);
}

void GroupWatcher::watch_until_stopped(const std::stop_token& stop) {
  Group known;
  for (Instant last_seen{}; !stop.stop_requested(); std::this_thread::sleep_for(poll_interval)) {
    const Instant asked = history_writer_->now();
    const std::optional<Group> group = describe();
    if (const auto slow = slow_answers_.observe(asked, history_writer_->now())) history_writer_->write(*slow);
    if (!group) {
      connect();  // A client would go on asking the coordinator that it has cached, even after the group has
                  // moved.
      continue;
    }
    if (*group != known) write_change(known, last_seen, *group);
    known = *group;
    last_seen = asked;
  }
}

std::optional<GroupWatcher::Group> GroupWatcher::describe() {
  const Handle<rd_kafka_AdminOptions_t, rd_kafka_AdminOptions_destroy> options{
      rd_kafka_AdminOptions_new(client_.get(), RD_KAFKA_ADMIN_OP_DESCRIBECONSUMERGROUPS)};
  rd_kafka_AdminOptions_set_request_timeout(options.get(), request_timeout_ms, nullptr, 0);
  const char* name = route_.group.c_str();
  rd_kafka_DescribeConsumerGroups(client_.get(), &name, 1, options.get(), results_.get());
  const client::Event result{rd_kafka_queue_poll(results_.get(), -1)};
  if (rd_kafka_event_error(result.get()) != RD_KAFKA_RESP_ERR_NO_ERROR) return std::nullopt;
  std::size_t count = 0;
  const auto* const* descriptions = rd_kafka_DescribeConsumerGroups_result_groups(result.get(), &count);
  if (count == 0 || rd_kafka_ConsumerGroupDescription_error(*descriptions) != nullptr) return std::nullopt;

  Group group{rd_kafka_ConsumerGroupDescription_state(*descriptions) == RD_KAFKA_CONSUMER_GROUP_STATE_STABLE};
  for (std::size_t i = 0; i < rd_kafka_ConsumerGroupDescription_member_count(*descriptions); ++i) {
    const rd_kafka_MemberDescription_t& member = *rd_kafka_ConsumerGroupDescription_member(*descriptions, i);
    const std::string client_id = rd_kafka_MemberDescription_client_id(&member);
    if (!client_id.starts_with(client_id_prefix)) continue;
    // A restarted instance is two members, until the session of the dead one ends.
    std::vector<std::int32_t>& partitions =
        group.assignments[std::stoi(client_id.substr(client_id_prefix.size()))];
    std::ranges::copy(partitions_of(member), std::back_inserter(partitions));
  }
  return group;
}

// A description does not say which partitions a member keeps while it rebalances, so it is taken to keep
// none.
void GroupWatcher::write_change(const Group& before, Instant last_seen, const Group& now) {
  for (const Group* group : {&before, &now}) {
    for (const auto& [instance, partitions] : group->assignments)
      history_writer_->write(props::Joining{last_seen, route_.name, instance});
  }
  if (!now.is_stable) return;
  for (const auto& [instance, partitions] : now.assignments)
    history_writer_->write(props::Assigned{history_writer_->now(), route_.name, instance, partitions});
}

}  // namespace tarry::sim
