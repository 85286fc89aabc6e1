#include "engine/kafka/consumer/unassigned_partition_search.hpp"

#include <utility>

#include "engine/kafka/client.hpp"
#include "engine/kafka/partition_owners.hpp"
#include "engine/kafka/properties.hpp"

namespace tarry::kafka {
namespace {

constexpr Duration search_interval = std::chrono::seconds{1};
// A group is also stable, for a moment, between the two rounds of an ordinary cooperative rebalance.
constexpr int sightings_to_be_sure = 3;

}  // namespace

Duration UnassignedPartitionSearch::step(os::WorkerQueues<Request, Reply>& queues) {
  if (!queues.take_requests().empty()) searching_ = true;
  if (!searching_) {
    client_.reset();
    return std::chrono::hours{1};
  }
  const int earlier_sightings = std::exchange(sightings_in_a_row_, 0);
  try {
    if (!client_) client_ = make_client(RD_KAFKA_CONSUMER, admin_conf(properties_));
    discard_events(*client_);
    const std::int32_t partitions = count_partitions(*client_, route_.from);
    const PartitionOwners owners = read_partition_owners(*client_, route_.group, route_.from);
    if (!owners.is_stable) return search_interval;
    searching_ = std::ssize(owners.names) < partitions;
  } catch (const QueryError&) {
    client_.reset();  // It may know only brokers that are down.
    return search_interval;
  }
  if (searching_) sightings_in_a_row_ = earlier_sightings + 1;
  if (sightings_in_a_row_ == sightings_to_be_sure) {
    searching_ = false;
    queues.add_reply({});
  }
  return search_interval;
}

}  // namespace tarry::kafka
