#include "sim/faults/live_rebalance.hpp"

#include <utility>

#include "sim/base/harness_error.hpp"
#include "sim/client/consumer_conf.hpp"

namespace tarry::sim {
namespace {

constexpr int join_timeout_ms = 120'000;

}  // namespace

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
