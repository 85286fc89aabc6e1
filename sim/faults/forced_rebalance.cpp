#include "sim/faults/forced_rebalance.hpp"

#include <set>
#include <utility>

#include "sim/base/harness_error.hpp"
#include "sim/client/consumer_conf.hpp"
#include "sim/protocol/group.hpp"

namespace tarry::sim {
namespace {

constexpr int join_timeout_ms = 120'000;

class RebalanceInterceptor final : public Interceptor {
 public:
  RebalanceInterceptor(const std::vector<Route>& routes, ObstacleObserver& obstacles,
                       std::function<void()> on_effect)
      : obstacles_{&obstacles}, on_effect_{std::move(on_effect)} {
    for (const Route& route : routes) pending_groups_.insert(route.group);
  }

  protocol::Reply handle(Connection& connection, const protocol::Request& request) override {
    protocol::Reply reply = pass(connection, request);
    if (pending_groups_.empty() ||
        (request.api != protocol::Api::heartbeat && request.api != protocol::Api::sync_group)) {
      return reply;
    }
    if (protocol::group_error(request.api, reply) != protocol::Error::none) return reply;
    const std::string group{protocol::GroupRequest::decode(request).group};
    if (pending_groups_.erase(group) == 0) return reply;
    // A group that was rebalancing anyway is left alone.
    if (request.api == protocol::Api::sync_group) return reply;
    on_effect_();
    obstacles_->rebalance_announced(connection.client(), group);
    return protocol::heartbeat_reply(protocol::Error::rebalance_in_progress);
  }

 private:
  ObstacleObserver* obstacles_;
  std::function<void()> on_effect_;
  std::set<std::string> pending_groups_;
};

}  // namespace

std::unique_ptr<Interceptor> make_rebalance_interceptor(const std::vector<Route>& routes,
                                                        ObstacleObserver& obstacles,
                                                        std::function<void()> on_effect) {
  return std::make_unique<RebalanceInterceptor>(routes, obstacles, std::move(on_effect));
}

void join_and_leave_group(const Route& route, const Properties& properties) {
  client::Conf conf = client::group_member_conf(route, properties);
  rd_kafka_conf_set_events(conf.get(), RD_KAFKA_EVENT_REBALANCE);
  const client::Client member = client::make_client(RD_KAFKA_CONSUMER, std::move(conf));
  // The member subscribes to the target, so that it is assigned no partition of the source.
  const client::PartitionList topics = client::make_partition_list();
  rd_kafka_topic_partition_list_add(topics.get(), route.to.c_str(), RD_KAFKA_PARTITION_UA);
  rd_kafka_subscribe(member.get(), topics.get());
  {
    const client::Queue events{rd_kafka_queue_get_consumer(member.get())};
    if (!client::Event{rd_kafka_queue_poll(events.get(), join_timeout_ms)}) {
      throw HarnessError{"the group did not rebalance"};
    }
    if (std::string_view{rd_kafka_rebalance_protocol(member.get())} == "COOPERATIVE") {
      client::Error{rd_kafka_incremental_assign(member.get(), client::make_partition_list().get())}.reset();
    } else {
      rd_kafka_assign(member.get(), nullptr);
    }
  }
  rd_kafka_consumer_close(member.get());
}

}  // namespace tarry::sim
