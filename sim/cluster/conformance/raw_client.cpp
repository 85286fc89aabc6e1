#include "sim/cluster/conformance/raw_client.hpp"

namespace tarry::sim {

using protocol::Api;
using protocol::Error;
using Out = protocol::Encoder;

RawClient RawClient::at_leader(TestCluster& site) {
  std::vector<BrokerId> leaders;
  eventually([&] { return !(leaders = RawClient{site, BrokerId{1}}.leaders()).empty(); });
  return {site, leaders.at(0)};
}

RawClient RawClient::at_coordinator(TestCluster& site, const std::string& transaction) {
  // Kafka creates its own topics when they are first needed, and then loads them.
  BrokerId broker{};
  eventually([&] { return (broker = RawClient{site, BrokerId{1}}.coordinator(transaction)) > BrokerId{0}; });
  RawClient client{site, broker};
  if (transaction.empty()) eventually([&] { return client.fetch_offset().ends_with(std::string(4, '\0')); });
  return client;
}

std::vector<BrokerId> RawClient::leaders() {
  const protocol::Reply reply = ask(Api::metadata, Out{}.count(1).string(site_->topic));
  const std::string name = Out{}.string(site_->topic).finish();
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

BrokerId RawClient::coordinator(const std::string& transaction) {
  const bool of_group = transaction.empty();
  const protocol::Reply reply =
      ask(Api::find_coordinator,
          Out{}.string(of_group ? site_->group : transaction).write<std::int8_t>(of_group ? 0 : 1));
  protocol::Decoder in{reply};
  in.skip<std::int32_t, Error>();
  in.string();
  return in.read<BrokerId>();
}

void RawClient::begin_produce(const Batch& batch) {
  protocol::Batch like{};
  like.attributes = batch.transaction.empty() ? 0 : protocol::transactional_flag;
  like.base_timestamp = std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds{1};
  like.producer_id = batch.producer.id;
  like.producer_epoch = batch.producer.epoch;
  like.base_sequence = batch.sequence;
  const std::string bytes = protocol::encode_batch(like, "", std::string(batch.bytes, 'x'));
  send(protocol::Produce{site_->topic, 0, protocol::Batch::decode(bytes)}.encode(batch.transaction));
}

protocol::ProduceReply RawClient::produce(const Batch& batch) {
  begin_produce(batch);
  return protocol::ProduceReply::decode(receive());
}

void RawClient::begin_fetch(std::chrono::milliseconds max_wait, std::int32_t max_bytes, bool read_committed) {
  send(protocol::Fetch{max_wait, max_bytes, {{site_->topic, 0, 0, max_bytes}}, read_committed}.encode());
}

std::int64_t RawClient::offset_at(std::int64_t epoch_ms) {
  const protocol::Reply reply = ask(
      Api::list_offsets,
      Out{}.write(-1).write<std::int8_t>(0).count(1).string(site_->topic).count(1).write(0).write(epoch_ms));
  return protocol::Decoder{std::string_view{reply}.substr(reply.size() - sizeof(std::int64_t))}
      .read<std::int64_t>();
}

void RawClient::begin_join() {
  const bool is_new = member.empty();
  Out out;
  out.string(site_->group).write(6000).write(60'000).string(member).null_string();
  send(protocol::Request::make(Api::join_group,
                               out.string("consumer").count(1).string("range").bytes("").finish()));
  if (is_new && is_live()) eventually([&] { return link_->has_reply(); });
  if (!link_->has_reply()) site_->wait_a_moment();
  if (is_new && link_->has_reply() && end_join() == Error::member_id_required) begin_join();
}

Error RawClient::end_join() {
  const protocol::Reply reply = receive();
  protocol::Decoder in{reply};
  in.skip<std::int32_t>();
  const auto error = in.read<Error>();
  generation = in.read<std::int32_t>();
  in.string();  // The protocol.
  leader = in.string();
  member = in.string();
  return error;
}

std::string RawClient::sync(const std::map<std::string, std::string>& assignments) {
  Out out;
  out.string(site_->group).write(generation).string(member).null_string().count(assignments.size());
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
  Out out;
  out.string(site_->group).write(generation).string(member);
  ask(Api::offset_commit, out.count(1).string(site_->topic).count(1).write(0).write(offset).string(metadata));
}

protocol::Reply RawClient::fetch_offset() {
  return ask(Api::offset_fetch, Out{}.string(site_->group).count(1).string(site_->topic).count(1).write(0));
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
