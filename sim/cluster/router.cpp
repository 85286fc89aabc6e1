#include "sim/cluster/router.hpp"

#include <spdlog/spdlog.h>

#include "sim/cluster/groups/group_admin.hpp"
#include "sim/cluster/logs/requests.hpp"
#include "sim/cluster/refusals.hpp"
#include "sim/cluster/transactions/transactions.hpp"

namespace tarry::sim {

using namespace protocol;

template <typename Request>
void Router::add(auto answer) {
  const auto handle = [this, answer](Connection& connection, Decoder& in) {
    const auto request = decode_request<Request>(in, connection.header().version);
    connection.end_of_request();
    // A hook may block, and another may be added meanwhile.
    // NOLINTNEXTLINE(modernize-loop-convert)
    for (std::size_t i = 0; i < hooks_.size(); ++i) hooks_[i]->before_request(connection);
    typename Request::Response response = answer(connection, request);
    if constexpr (std::is_same_v<Request, Produce>) {
      if (request.acks == 0) return;
    }
    connection.respond(encode_response<Request>(std::move(response), connection.header()));
  };
  entries_.emplace(Request::api.key, Entry{Request::api, handle});
}

template <typename Owner, typename Request>
void Router::add(Owner& owner, typename Request::Response (*answer)(Owner&, const Caller&, const Request&)) {
  add<Request>([&owner, answer](Connection& from, const Request& request) {
    return answer(owner, from.caller(), request);
  });
}

template <typename Owner, typename Request>
void Router::add(Owner& owner, typename Request::Response (Owner::*answer)(const Caller&, const Request&)) {
  add<Request>([&owner, answer](Connection& from, const Request& request) {
    return (owner.*answer)(from.caller(), request);
  });
}

template <typename... Requests>
void Router::add_refused() {
  const auto refuse = [this](Connection& from, const auto& request) {
    note_unsupported(name_of(from.header().key));
    return refusal_of(request);
  };
  (add<Requests>(refuse), ...);
}

Router::Router(Logs& logs, Groups& groups, Transactions& transactions)
    : logs_{&logs}, groups_{&groups}, transactions_{&transactions} {
  add<ApiVersions>([this](Connection&, const ApiVersions&) { return api_versions(); });
  add<FindCoordinator>(
      [this](Connection&, const FindCoordinator& request) { return find_coordinator(request); });

  add<Produce>(std::bind_front(&Router::produce, this));
  add(logs, fetch);
  add(logs, list_offsets);
  add(logs, offset_for_leader_epoch);
  add(logs, delete_records);
  add(logs, describe_metadata);
  add(logs, describe_cluster);
  add(logs, describe_configs);
  add(logs, create_topics);
  add(logs, create_partitions);
  add(logs, delete_topics);

  add(groups, &Groups::join);
  add(groups, &Groups::sync);
  add(groups, &Groups::heartbeat);
  add(groups, &Groups::leave);
  add(groups, &Groups::consumer_heartbeat);
  add(groups, &Groups::commit_offsets);
  add(groups, &Groups::fetch_offsets);
  add(groups, list_groups);
  add(groups, describe_groups);
  add(groups, describe_consumer_groups);
  add(groups, delete_groups);

  add(transactions, &Transactions::init_producer_id);
  add(transactions, &Transactions::add_partitions);
  add(transactions, &Transactions::add_offsets);
  add(transactions, &Transactions::commit_offsets);
  add<EndTxn>(std::bind_front(&Router::end_transaction, this));

  add_refused<SaslHandshake, DescribeAcls, CreateAcls, DeleteAcls, AlterConfigs, IncrementalAlterConfigs,
              OffsetDelete>();
}

void Router::handle(Connection& connection) {
  Decoder in = connection.await_request();
  RequestHeader header = connection.header();
  const auto entry = entries_.find(header.key);
  if (entry != entries_.end() && entry->second.api.has(header.version)) {
    entry->second.handle(connection, in);
  } else if (header.key == ApiVersions::api.key) {
    // A newer client learns from this which version to ask with.
    connection.end_of_request();
    header.version = 0;
    const ApiVersions::Range range{header.key, ApiVersions::api.min, ApiVersions::api.max};
    connection.respond(encode_response<ApiVersions>({Error::unsupported_version, {range}}, header));
  } else {
    // Kafka too closes the connection on a request that it did not offer.
    note_unsupported(fmt::format("{} v{}", name_of(header.key), header.version));
    throw HangUp{};
  }
}

void Router::note_unsupported(const std::string& request) {
  constexpr std::size_t max_listed = 100;
  if (unsupported_.size() < max_listed && unsupported_.insert(request).second)
    spdlog::warn("the cluster refuses {}, which it does not simulate", request);
}

Error Router::first_error(const std::function<Error(FaultHook&)>& call) {
  for (const auto& hook : hooks_) {
    if (const Error error = call(*hook); error != Error::none) return error;
  }
  return Error::none;
}

ApiVersions::Response Router::api_versions() const {
  ApiVersions::Response response;
  for (const auto& [key, entry] : entries_) {
    // librdkafka compresses only if Produce is offered from version 0. So Kafka offers what it then refuses.
    response.apis.push_back({key, key == Produce::api.key ? Version{0} : entry.api.min, entry.api.max});
  }
  return response;
}

FindCoordinator::Response Router::find_coordinator(const FindCoordinator& request) {
  FindCoordinator::Response response;
  for (const std::string& key : request.keys) {
    const BrokerId broker = request.key_type == FindCoordinator::KeyType::group
                                ? groups_->group(key).coordinator.broker()
                                : transactions_->coordinator().broker();
    response.coordinators.push_back(
        broker == no_broker
            ? FindCoordinator::Coordinator{key, Error::coordinator_not_available}
            : FindCoordinator::Coordinator{key, Error::none, logs_->brokers().address(broker)});
  }
  return response;
}

Produce::Response Router::produce(Connection& connection, const Produce& request) {
  const AppendChecks checks{
      .faults =
          [&](const ProducedBatch& batch) {
            return first_error([&](FaultHook& hook) { return hook.before_append(connection, batch); });
          },
      .transaction =
          [&](const ProducedBatch& batch, ProducerId producer) {
            return transactions_->verify(connection.caller(), request.transactional_id.value_or(""), producer,
                                         {batch.topic, batch.partition});
          }};
  bool has_failed = false;
  Produce::Response response{
      answer_each(request.topics, [&](const auto& topic, const Produce::Partition& part) {
        Produce::Result result = request.acks < -1 || request.acks > 1
                                     ? Produce::Result{part.index, Error::invalid_required_acks}
                                     : append(*logs_, connection.caller(), topic.name, part, checks);
        has_failed = has_failed || result.error != Error::none;
        return result;
      })};
  // A producer that asks for no answers can be told of a failure only in this way.
  if (has_failed && request.acks == 0) throw HangUp{};
  response.throttle = std::chrono::ceil<Milliseconds>(connection.throttle_time());
  return response;
}

EndTxn::Response Router::end_transaction(Connection& connection, const EndTxn& request) {
  const Error before = first_error([&](FaultHook& hook) { return hook.before_end_transaction(connection); });
  if (before != Error::none) return {before};
  const Error error = transactions_->end(connection.caller(), request);
  const Error after = first_error(
      [&](FaultHook& hook) { return hook.after_end_transaction(connection, request.transactional_id); });
  return {after != Error::none ? after : error};
}

}  // namespace tarry::sim
