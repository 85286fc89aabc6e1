// Conformance tests for admin requests, and for requests that a broker cannot serve. test_cluster.hpp
// explains how they work.

#include "sim/cluster/conformance/conformance.hpp"

namespace tarry::sim {
namespace {

CONFORMANCE_TEST(ATopicIsCreatedGrownAndDeletedAndTheNextHasANewId) {
  EXPECT_EQ(client.create_topic(0), Error::invalid_partitions);
  EXPECT_EQ(client.create_topic(1, {}, /*replicas=*/4), Error::invalid_replication_factor);
  EXPECT_EQ(client.create_topic(1, {{"retention", "1"}}), Error::invalid_config);
  EXPECT_EQ(client.create_topic(1, {{"retention.ms", "soon"}}), Error::invalid_config);
  EXPECT_EQ(client.create_topic(), Error::none);
  EXPECT_EQ(client.create_topic(), Error::topic_already_exists);
  EXPECT_EQ(client.grow_topic(3), Error::none);
  EXPECT_EQ(client.grow_topic(3), Error::invalid_partitions);
  client.produce({});
  client.commit({}, 1);
  const Fetch old = client.make_fetch({});

  EXPECT_EQ(client.delete_topic(), Error::none);
  EXPECT_EQ(client.delete_topic(), Error::unknown_topic_or_partition);
  await("the offset to go", [&] { return client.committed().offset == -1; });
  client.create_topic();
  EXPECT_EQ(client.fetch().high_watermark, 0);
  EXPECT_EQ(client.ask(client.leader(), old).topics.at(0).partitions.at(0).error, Error::unknown_topic_id);
}

CONFORMANCE_TEST(ATopicIsCreatedOnFirstUseIfTheClientAllowsIt) {
  EXPECT_EQ(client.describe_topic().error, Error::unknown_topic_or_partition);
  const Metadata request{std::vector<Metadata::TopicName>{{client.name}, {"no spaces"}}};
  auto topics = client.ask(client.any_broker(), request).topics;
  std::ranges::sort(topics, {}, &Metadata::Topic::name);
  EXPECT_EQ(topics.at(0).error, Error::unknown_topic_or_partition);
  EXPECT_EQ(topics.at(1).error, Error::invalid_topic);
  await("the topic", [&] { return client.describe_topic().partitions.size() == 1; });
}

CONFORMANCE_TEST(TheClusterAndItsSettingsAreDescribed) {
  client.create_topic(1, {{"cleanup.policy", "compact"}});
  const DescribeCluster::Response described = client.ask(client.any_broker(), DescribeCluster{});
  EXPECT_EQ(described.brokers.size(), 3);
  EXPECT_EQ(described.cluster_id,
            client.ask(client.any_broker(), Metadata{std::vector<Metadata::TopicName>{}}).cluster_id);
  const auto setting = [&](ResourceType type, const std::string& name, const std::string& key) {
    const auto config = client.ask(BrokerId{1}, DescribeConfigs{{{type, name, std::vector{key}}}})
                            .resources.at(0)
                            .configs.at(0);
    return std::pair{config.setting.value.value_or("null"), config.setting.source};
  };
  EXPECT_THAT(setting(ResourceType::topic, client.name, "cleanup.policy"),
              testing::Pair("compact", ConfigSource::topic));
  EXPECT_THAT(setting(ResourceType::topic, client.name, "retention.ms"),
              testing::Pair("604800000", ConfigSource::default_value));
  EXPECT_EQ(setting(ResourceType::broker, "1", "num.partitions").first, "1");
}

CONFORMANCE_TEST(EveryVersionThatTheSimulatorOffersIsOneOfKafkas) {
  const auto offered = client.ask(client.any_broker(), ApiVersions{}).apis;
  for_each_request([&](const auto& request) {
    const auto range = std::ranges::find(offered, request.api.key, &ApiVersions::Range::key);
    ASSERT_NE(range, offered.end()) << name_of(request.api.key);
    EXPECT_TRUE(range->min <= request.api.min && request.api.max <= range->max) << name_of(request.api.key);
  });
}

CONFORMANCE_TEST(AClientThatIsTooNewLearnsWhichVersionToAskWith) {
  const auto connection = cluster.connect(client.any_broker());
  connection->send(encode_request(ApiVersions{}, 99, ""));
  const auto response = decode_response<ApiVersions>(connection->receive(), 0);
  EXPECT_EQ(response.error, Error::unsupported_version);
  EXPECT_EQ(response.apis.at(0).key, ApiVersions::api.key);
}

CONFORMANCE_TEST(ALoginIsRefusedOnAListenerWithoutSasl) {
  EXPECT_EQ(client.ask(client.any_broker(), SaslHandshake{"PLAIN"}).error, Error::illegal_sasl_state);
}

CONFORMANCE_TEST(ABadRequestClosesItsConnectionAndNothingElse) {
  client.create_topic();
  const auto frame = [](const std::string& bytes) { return Encoder{}.bytes(bytes).finish(); };
  const std::string valid = encode_request(client.make_produce({}), 7, "").substr(frame_length_bytes);
  const std::vector<std::string> bad{
      frame(valid.substr(0, valid.size() / 2)),
      frame(Encoder{}.write<std::int16_t>(9999).raw(valid.substr(2)).finish()),  // Its kind.
      encode_request(Heartbeat{}, 99, ""),
      Encoder{}.count(200 << 20).finish(),
      Encoder{}.write(-5).finish(),
      "GET / HTTP/1.1\r\n\r\n",
  };
  for (const std::string& bytes : bad) {
    const auto connection = cluster.connect(client.leader());
    connection->send(bytes);
    EXPECT_EQ(connection->receive(), "");
  }
  EXPECT_EQ(client.produce({}).base_offset, 0);
}

}  // namespace
}  // namespace tarry::sim
