#pragma once

#include <map>
#include <string>
#include <vector>

#include "sim/cluster/cluster.hpp"
#include "sim/cluster/wire/fetch.hpp"
#include "sim/runtime/simulation.hpp"

namespace tarry::sim {

/// For tests: speaks Kafka's protocol by hand about the topic "t" and the group "g", so that it can do what
/// librdkafka would not, and in a chosen order.
class RawClient {
 public:
  struct Batch {
    std::int32_t sequence = 0;
    std::int16_t epoch = 0;
    std::size_t bytes = 10;
  };

  RawClient(Cluster& cluster, BrokerId broker) {
    Simulation& simulation = Simulation::current();
    socket_ = &simulation.network().open(&simulation.add_process(simulation.add_host("client")));
    socket_->connect(cluster.port(broker));
    while (socket_->readiness() == 0) socket_->await();
  }

  [[nodiscard]] bool hung_up() const { return socket_->peer_closed(); }

  std::vector<BrokerId> leaders() {
    const wire::Reply reply = ask(wire::Api::metadata, Out{}.count(1).string("t"));
    wire::Decoder in{std::string_view{reply}.substr(reply.find(std::string_view{"\0\1t", 3}) + 4)};
    std::vector<BrokerId> result(static_cast<std::size_t>(in.count()));
    for (BrokerId& leader : result) {
      in.skip<wire::Error, std::int32_t>();
      leader = in.read<BrokerId>();
      for (int list = 0; list < 2; ++list) in.take(std::int64_t{4} * in.count());
    }
    return result;
  }

  BrokerId coordinator() {
    const wire::Reply reply = ask(wire::Api::find_coordinator, Out{}.string("g").write<std::int8_t>(0));
    wire::Decoder in{reply};
    in.skip<std::int32_t, wire::Error>();
    in.string();
    return in.read<BrokerId>();
  }

  /// The payload is filler: nothing here reads records.
  wire::ProduceReply produce(const Batch& batch) {
    Out body;
    body.write(0).write<std::int8_t>(2).raw(std::string(26, '\0')).write<std::int64_t>(42).write(batch.epoch);
    body.write(batch.sequence).count(1).raw(std::string(batch.bytes, 'x'));
    const std::string records = Out{}.write<std::int64_t>(0).bytes(body.finish()).finish();
    return wire::ProduceReply::decode(ask(
        wire::Api::produce,
        Out{}.null_string().write<std::int16_t>(-1).write(1000).count(1).string("t").count(1).write(0).bytes(
            records)));
  }

  void begin_fetch(std::chrono::milliseconds max_wait, std::int32_t max_bytes) {
    socket_->send(wire::Fetch{max_wait, max_bytes, {{"t", 0, 0, max_bytes}}}.encode().encode());
  }
  std::string end_fetch() { return wire::FetchReply::decode(receive()).partitions.at(0).batches; }

  /// Returns once the coordinator has the request, having first got a member id if it issues them.
  void begin_join() {
    const bool is_new = member.empty();
    send(wire::Api::join_group, Out{}
                                    .string("g")
                                    .write(6000)
                                    .write(60000)
                                    .string(member)
                                    .null_string()
                                    .string("consumer")
                                    .count(1)
                                    .string("range")
                                    .bytes(""));
    Simulation::current().sleep_for(std::chrono::milliseconds{1});
    if (is_new && !socket_->received().empty() && end_join() == wire::Error::member_id_required) begin_join();
  }

  wire::Error end_join() {
    const wire::Reply reply = receive();
    wire::Decoder in{reply};
    in.skip<std::int32_t>();
    const auto error = in.read<wire::Error>();
    generation = in.read<std::int32_t>();
    for (int field = 0; field < 3; ++field) member = in.string();
    return error;
  }

  std::string sync(const std::map<std::string, std::string>& assignments) {
    Out out;
    out.string("g").write(generation).string(member).null_string().count(assignments.size());
    for (const auto& [id, assignment] : assignments) out.string(id).bytes(assignment);
    const wire::Reply reply = ask(wire::Api::sync_group, out);
    return std::string{wire::Decoder{std::string_view{reply}.substr(6)}.bytes()};
  }

  void join_alone() {
    begin_join();
    end_join();
    sync({{member, "all"}});
  }

  void heartbeat() {
    socket_->send(wire::heartbeat_request("g", generation, member).encode());
    receive();
  }

  void commit(std::int64_t offset, const std::string& metadata = "") {
    ask(wire::Api::offset_commit, Out{}
                                      .string("g")
                                      .write(generation)
                                      .string(member)
                                      .count(1)
                                      .string("t")
                                      .count(1)
                                      .write(0)
                                      .write(offset)
                                      .string(metadata));
  }

  std::int64_t committed() {
    const wire::Reply reply =
        ask(wire::Api::offset_fetch, Out{}.string("g").count(1).string("t").count(1).write(0));
    wire::Decoder in{reply};
    in.skip<std::int32_t, std::int32_t>();
    in.string();
    in.skip<std::int32_t, std::int32_t>();
    return in.read<std::int64_t>();
  }

  std::string member;
  std::int32_t generation = -1;

 private:
  using Out = wire::Encoder;

  void send(wire::Api api, Out body) { socket_->send(wire::Request::make(api, body.finish()).encode()); }

  wire::Reply receive() {
    while (socket_->received().empty()) socket_->await();
    wire::Reply reply{socket_->received().substr(8)};  // The brokers send each frame whole.
    socket_->consume(socket_->received().size());
    return reply;
  }

  wire::Reply ask(wire::Api api, Out body) {
    send(api, std::move(body));
    return receive();
  }

  Socket* socket_;
};

}  // namespace tarry::sim
