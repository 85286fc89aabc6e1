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
  explicit ConsumerTracker(BrokerObserver& observer) : observer_{&observer} {}

  protocol::Reply handle(Connection& connection, const protocol::Request& request) override {
    protocol::Reply reply = pass(connection, request);
    const ClientInfo client{connection.client(), request.client_id};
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

  void report_group_request(const ClientInfo& client, const protocol::Request& request,
                            const protocol::Reply& reply) {
    const Error error = protocol::group_error(request.api, reply);
    const auto call = protocol::GroupRequest::decode(request);
    if (error == Error::none && request.api == Api::sync_group) {
      members_.emplace(&client.process, call.group);
      observer_->assigned(client, call.group, protocol::assigned_partitions(reply));
    }
    if (error == Error::none && request.api == Api::offset_commit) {
      for (const auto& offset : protocol::committed_offsets(call)) {
        observer_->committed(client, call.group, offset);
      }
    }
    // A client whose own session timer has expired joins again without its member id.
    const bool is_not_member =
        error == Error::unknown_member_id || error == Error::illegal_generation || call.member.empty();
    if (is_not_member && members_.erase({&client.process, std::string{call.group}}) > 0) {
      observer_->expelled(client, call.group);
    }
  }

  BrokerObserver* observer_;
  /// The processes that have an assignment, each with its group. Never iterate over this set: it is ordered
  /// by address, which differs from run to run.
  std::set<std::pair<const Process*, std::string>> members_;
};

}  // namespace

std::unique_ptr<Interceptor> track_consumers(BrokerObserver& observer) {
  return std::make_unique<ConsumerTracker>(observer);
}

}  // namespace tarry::sim
