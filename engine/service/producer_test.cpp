#include "tarry/producer.hpp"

#include "engine/testing/mock_cluster.hpp"

namespace tarry {
namespace {

using namespace std::chrono_literals;

using ProducerTest = MockClusterTest;

TEST_F(ProducerTest, ReportsTheOffsetAndAddsNoHeaders) {
  Producer out{brokers, "out"};
  out.send("k", "first");
  const Delivery delivery = out.send("k", std::nullopt, {{"h", "v"}}).get();
  EXPECT_EQ(delivery.offset, 1);
  EXPECT_EQ(read().value, "first");
  const Record second = read();
  EXPECT_EQ(second.value, std::nullopt);
  EXPECT_EQ(second.headers.size(), 1);
}

// Kafka's UtilsTest gives the murmur2 hashes of these keys as -973932308, -790332482 and 479470107.
TEST_F(ProducerTest, PlacesKeysAsJavaDoes) {
  rd_kafka_mock_topic_create(mock.get(), "wide", 1000, 1);
  Producer wide{brokers, "wide"};
  EXPECT_EQ(wide.send("21", "").get().partition, 340);
  EXPECT_EQ(wide.send("foobar", "").get().partition, 166);
  EXPECT_EQ(wide.send("abc", "").get().partition, 107);
}

TEST_F(ProducerTest, ReportsARefusedRecordAndSendsTheNextOfItsKey) {
  Producer out{brokers, "out"};
  // The record is refused in its batch, and then in an isolated send.
  for (int i = 0; i < 2; ++i) fail_next_produce(RD_KAFKA_RESP_ERR_INVALID_RECORD);
  EXPECT_THROW(out.send("k", "refused").get(), DeliveryError);
  EXPECT_EQ(out.send("k", "next").get().offset, 0);
}

TEST_F(ProducerTest, GivesUpAtTheRetryLimit) {
  rd_kafka_mock_broker_set_down(mock.get(), 1);
  Producer out{{.kafka = {{"bootstrap.servers", brokers}, {"socket.timeout.ms", "1000"}},
                .topic = "out",
                .retry = {.max_attempts = 1}}};
  std::future<Delivery> delivery = out.send("k", "v");
  EXPECT_FALSE(out.flush(10ms));
  EXPECT_THROW(delivery.get(), DeliveryError);
  EXPECT_TRUE(out.flush(0ms));
}

TEST_F(ProducerTest, WritesSchedulesAndCancels) {
  using std::chrono::system_clock;
  Producer out{brokers, "out"};
  out.send_at(system_clock::time_point{1'700'000'000'000'001us}, "k", "v", "id",
              {{"tarry-delay", "1s"}, {"h", "v"}});
  EXPECT_EQ(read().headers,
            (std::vector<Header>{{"h", "v"}, {"tarry-due", "1700000000001"}, {"tarry-id", "id"}}));

  const system_clock::time_point before = system_clock::now();
  out.send_after(1h, std::nullopt, "v");
  const Timestamp due{std::stoll(last_header(read(), "tarry-due").value_or("0")) * 1ms};
  EXPECT_TRUE(before + 1h <= due && due <= system_clock::now() + 1h + 1ms);

  out.cancel("k", "id");
  const Record cancel = read();
  EXPECT_EQ(cancel.key, "k");
  EXPECT_EQ(cancel.headers, (std::vector<Header>{{"tarry-cancel", "id"}}));

  EXPECT_THROW(out.send_at({}, "k", "v"), std::invalid_argument);
  EXPECT_THROW(out.send_after(1h, std::nullopt, "v", "id"), std::invalid_argument);
  EXPECT_THROW(out.cancel("k", ""), std::invalid_argument);
}

TEST_F(ProducerTest, RefusesAnUnsafePropertyAndABadTopicName) {
  EXPECT_THROW((Producer{{.kafka = {{"bootstrap.servers", brokers}, {"acks", "1"}}, .topic = "out"}}),
               ConfigError);
  EXPECT_THROW((Producer{brokers, "not a topic"}), ConfigError);
}

}  // namespace
}  // namespace tarry
