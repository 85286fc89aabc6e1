#include "sim/cluster/conformance/raw_client.hpp"

namespace tarry::sim {

using protocol::Api;
using protocol::Encoder;
using protocol::Error;

RawClient RawClient::at_leader(TestCluster& cluster) {
  std::vector<BrokerId> leaders;
  eventually([&] { return !(leaders = RawClient{cluster, BrokerId{1}}.leaders()).empty(); });
  return {cluster, leaders.at(0)};
}

RawClient RawClient::at_coordinator(TestCluster& cluster, const std::string& transactional_id) {
  // Kafka creates its internal topics when they are first needed, and then loads them. So a coordinator may
  // be neither known nor ready at first.
  BrokerId broker{};
  eventually(
      [&] { return (broker = RawClient{cluster, BrokerId{1}}.coordinator(transactional_id)) > BrokerId{0}; });
  RawClient client{cluster, broker};
  // The reply ends with the partition's error code and the request's. Both are zero once the group is loaded.
  if (transactional_id.empty())
    eventually([&] { return client.fetch_offset().ends_with(std::string(4, '\0')); });
  return client;
}

std::vector<BrokerId> RawClient::leaders() {
  const protocol::Reply reply = ask(Api::metadata, Encoder{}.count(1).string(cluster_->topic));
  const std::string name = Encoder{}.string(cluster_->topic).finish();
  protocol::Decoder in{std::string_view{reply}.substr(reply.find(name) + name.size() + 1)};
  std::vector<BrokerId> result(static_cast<std::size_t>(in.count()));
  for (std::size_t i = 0; i < result.size(); ++i) {
    in.skip<Error>();
    const auto index = in.read<std::uint32_t>();
    result.at(index) = in.read<BrokerId>();
    for (int list = 0; list < 2; ++list) in.take(std::int64_t{4} * in.count());
  }
  return result;
}

BrokerId RawClient::coordinator(const std::string& transactional_id) {
  const bool is_for_group = transactional_id.empty();
  const protocol::Reply reply =
      ask(Api::find_coordinator, Encoder{}
                                     .string(is_for_group ? cluster_->group : transactional_id)
                                     .write<std::int8_t>(is_for_group ? 0 : 1));
  protocol::Decoder in{reply};
  in.skip<std::int32_t, Error>();
  in.string();
  return in.read<BrokerId>();
}

void RawClient::begin_produce(const Batch& batch) {
  protocol::Batch header{};
  header.attributes = batch.transactional_id.empty() ? 0 : protocol::transactional_flag;
  header.base_timestamp = std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds{1};
  header.producer_id = batch.producer.id;
  header.producer_epoch = batch.producer.epoch;
  header.base_sequence = batch.sequence;
  const std::string bytes = protocol::encode_batch(header, "", std::string(batch.bytes, 'x'));
  send(protocol::Produce{cluster_->topic, 0, protocol::Batch::decode(bytes)}.encode(batch.transactional_id));
}

protocol::ProduceReply RawClient::produce(const Batch& batch) {
  begin_produce(batch);
  return protocol::ProduceReply::decode(receive());
}

void RawClient::begin_fetch(std::chrono::milliseconds max_wait, std::int32_t max_bytes, bool read_committed) {
  send(protocol::Fetch{max_wait, max_bytes, {{cluster_->topic, 0, 0, max_bytes}}, read_committed}.encode());
}

std::int64_t RawClient::offset_at(std::int64_t epoch_ms) {
  const protocol::Reply reply = ask(Api::list_offsets, Encoder{}
                                                           .write(-1)
                                                           .write<std::int8_t>(0)
                                                           .count(1)
                                                           .string(cluster_->topic)
                                                           .count(1)
                                                           .write(0)
                                                           .write(epoch_ms));
  return protocol::Decoder{std::string_view{reply}.substr(reply.size() - sizeof(std::int64_t))}
      .read<std::int64_t>();
}

void RawClient::begin_join() {
  const bool is_new = member.empty();
  Encoder out;
  out.string(cluster_->group).write(6000).write(60'000).string(member).null_string();
  send(protocol::Request::make(Api::join_group,
                               out.string("consumer").count(1).string("range").bytes("").finish()));
  if (is_new && is_live()) eventually([&] { return connection_->has_reply(); });
  if (!connection_->has_reply()) cluster_->wait_for_delivery();
  if (is_new && connection_->has_reply() && end_join() == Error::member_id_required) begin_join();
}

Error RawClient::end_join() {
  const protocol::Reply reply = receive();
  protocol::Decoder in{reply};
  in.skip<std::int32_t>();
  const auto error = in.read<Error>();
  generation = in.read<std::int32_t>();
  in.string();  // Protocol name.
  leader = in.string();
  member = in.string();
  return error;
}

std::string RawClient::sync(const std::map<std::string, std::string>& assignments) {
  Encoder out;
  out.string(cluster_->group).write(generation).string(member).null_string().count(assignments.size());
  for (const auto& [id, assignment] : assignments) out.string(id).bytes(assignment);
  const protocol::Reply reply = ask(Api::sync_group, out);
  return std::string{protocol::Decoder{std::string_view{reply}.substr(6)}.bytes()};
}

void RawClient::join_alone() {
  begin_join();
  end_join();
  sync({{member, "all"}});
}

void RawClient::commit(std::int64_t offset, const std::string& metadata) {
  Encoder out;
  out.string(cluster_->group).write(generation).string(member);
  ask(Api::offset_commit,
      out.count(1).string(cluster_->topic).count(1).write(0).write(offset).string(metadata));
}

protocol::Reply RawClient::fetch_offset() {
  return ask(Api::offset_fetch,
             Encoder{}.string(cluster_->group).count(1).string(cluster_->topic).count(1).write(0));
}

std::int64_t RawClient::committed() {
  const protocol::Reply reply = fetch_offset();
  protocol::Decoder in{reply};
  in.skip<std::int32_t, std::int32_t>();
  in.string();
  in.skip<std::int32_t, std::int32_t>();
  return in.read<std::int64_t>();
}

std::vector<protocol::Batch> batches_in(std::string_view bytes) {
  constexpr std::size_t prefix = sizeof(std::int64_t) + sizeof(std::int32_t);
  std::vector<protocol::Batch> batches;
  while (bytes.size() > prefix &&
         bytes.size() >=
             prefix + protocol::Decoder{bytes.substr(sizeof(std::int64_t))}.read<std::uint32_t>()) {
    batches.push_back(protocol::Batch::decode(bytes));
    bytes.remove_prefix(batches.back().bytes.size());
  }
  return batches;
}

}  // namespace tarry::sim
