#include "sim/cluster/consumer_tracker.hpp"

#include <set>
#include <string>
#include <utility>

#include "sim/protocol/fetch.hpp"

namespace tarry::sim {
namespace {

using protocol::Api;
using protocol::Error;

class ConsumerTracker final : public Interceptor {
 public:
  ConsumerTracker(BrokerObserver& observer, ObstacleObserver& obstacles)
      : observer_{&observer}, obstacles_{&obstacles} {}

  protocol::Reply handle(Connection& connection, const protocol::Request& request) override {
    const ClientInfo client{connection.client(), request.client_id};
    if (request.api == Api::join_group) report_join(client, protocol::GroupRequest::decode(request));
    protocol::Reply reply = pass(connection, request);
    switch (request.api) {
      case Api::fetch:
        report_fetch(client, protocol::Fetch::decode(request), protocol::FetchReply::decode(reply));
        break;
      case Api::join_group:
      case Api::sync_group:
      case Api::heartbeat:
      case Api::offset_commit:
        report_group_request(client, request, reply);
        break;
      default:
        break;
    }
    return reply;
  }

 private:
  void report_fetch(const ClientInfo& client, const protocol::Fetch& fetch,
                    const protocol::FetchReply& reply) {
    for (std::size_t i = 0; i < reply.partitions.size(); ++i) {
      const protocol::Fetch::Partition& requested = fetch.partitions.at(i);
      std::int64_t end = requested.offset;
      for (std::string_view rest = reply.partitions[i].batches; !rest.empty();) {
        const auto batch = protocol::Batch::decode(rest);
        end = batch.end_offset();
        rest.remove_prefix(batch.bytes.size());
      }
      if (end > requested.offset)
        observer_->fetched(client, requested.topic, requested.index, requested.offset, end);
    }
  }

  void report_join(const ClientInfo& client, const protocol::GroupRequest& join) {
    // A client whose own session timer has expired joins again without its member id.
    if (join.member.empty()) report_if_expelled(client, join.group);
    if (client.process.alive)
      obstacles_->joining(client.process, join.group, protocol::owned_partitions(join));
  }

  void report_if_expelled(const ClientInfo& client, std::string_view group) {
    if (members_.erase({&client.process, std::string{group}}) > 0 && client.process.alive)
      observer_->expelled(client, group);
  }

  void report_group_request(const ClientInfo& client, const protocol::Request& request,
                            const protocol::Reply& reply) {
    const Error error = protocol::group_error(request.api, reply);
    const auto call = protocol::GroupRequest::decode(request);
    // A new generation starts every member's session again, even that of one that died while it waited.
    if (error == Error::none && request.api == Api::join_group) report_join(client, call);
    if (error == Error::none && request.api == Api::sync_group && client.process.alive) {
      members_.emplace(&client.process, call.group);
      observer_->assigned(client, call.group, protocol::assigned_partitions(reply));
    }
    if (error == Error::none && request.api == Api::offset_commit) {
      for (const auto& offset : protocol::committed_offsets(call)) {
        observer_->committed(client, call.group, offset);
      }
    }
    if (error != Error::none && request.api == Api::offset_commit)
      obstacles_->commit_refused(client.process, call.group);
    if (error == Error::rebalance_in_progress && request.api == Api::heartbeat && client.process.alive)
      obstacles_->rebalance_announced(client.process, call.group);
    if (error == Error::unknown_member_id || error == Error::illegal_generation)
      report_if_expelled(client, call.group);
  }

  BrokerObserver* observer_;
  ObstacleObserver* obstacles_;
  /// The processes that have an assignment, each with its group. Never iterate over this set: it is ordered
  /// by address, which differs from run to run.
  std::set<std::pair<const Process*, std::string>> members_;
};

}  // namespace

std::unique_ptr<Interceptor> track_consumers(BrokerObserver& observer, ObstacleObserver& obstacles) {
  return std::make_unique<ConsumerTracker>(observer, obstacles);
}

}  // namespace tarry::sim
