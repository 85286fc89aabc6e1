#include "engine/sinks/amqp/sink.hpp"

#include <amqp_tcp_socket.h>
#include <gmock/gmock.h>
#include <netinet/in.h>

#include <future>

#include "engine/testing/sink_driver.hpp"

namespace tarry::sinks::amqp {
namespace {

using namespace std::chrono_literals;
using core::SendOutcome;
using testing::ElementsAre;
using testing::HasSubstr;

/// The test plays the broker, frame by frame, on loopback.
class AmqpSinkTest : public testing::Test {
 protected:
  AmqpSinkTest() {
    sockaddr_in address{
        .sin_family = AF_INET, .sin_port = 0, .sin_addr = {htonl(INADDR_LOOPBACK)}, .sin_zero = {}};
    socklen_t size = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    EXPECT_EQ(bind(listener, generic, size) | listen(listener, 4) | getsockname(listener, generic, &size), 0);
    route.to = "amqp://127.0.0.1:" + std::to_string(ntohs(address.sin_port));
  }
  void TearDown() override { close(listener); }

  SinkDriver<Sink>& connected() {
    driver = std::make_unique<SinkDriver<Sink>>(route);
    welcome();
    return *driver;
  }

  void welcome() {
    client.reset(amqp_new_connection());
    amqp_tcp_socket_set_sockfd(amqp_tcp_socket_new(client.get()), accept(listener, nullptr, nullptr));
    next_frame();
    amqp_tune_connection(client.get(), 0, AMQP_DEFAULT_FRAME_SIZE, 0);
    say(0, AMQP_CONNECTION_START_METHOD, amqp_connection_start_t{0, 9, {}, bytes_of("PLAIN"), {}});
    say(0, AMQP_CONNECTION_TUNE_METHOD, amqp_connection_tune_t{2, AMQP_DEFAULT_FRAME_SIZE, 0});
    say(0, AMQP_CONNECTION_OPEN_OK_METHOD, amqp_connection_open_ok_t{});
    for (const amqp_channel_t channel : {amqp_channel_t{1}, amqp_channel_t{2}})
      say(channel, AMQP_CHANNEL_OPEN_OK_METHOD, amqp_channel_open_ok_t{});
  }

  amqp_frame_t next_frame() {
    amqp_frame_t frame{};
    if (amqp_simple_wait_frame(client.get(), &frame) != AMQP_STATUS_OK)
      throw std::runtime_error{"the sink hung up"};
    return frame;
  }

  /// Each as its channel and its id.
  std::vector<std::string> published(std::size_t count) {
    std::vector<std::string> all;
    while (all.size() < count) {
      const amqp_frame_t frame = next_frame();
      if (frame.frame_type != AMQP_FRAME_HEADER) continue;
      const auto* properties = static_cast<amqp_basic_properties_t*>(frame.payload.properties.decoded);
      all.push_back(std::to_string(frame.channel) + ' ' + std::string{view(properties->message_id)});
    }
    return all;
  }

  void say(amqp_channel_t channel, amqp_method_number_t method, auto arguments) {
    amqp_send_method(client.get(), channel, method, &arguments);
  }
  void ack(std::uint64_t tag, bool and_earlier = false) {
    say(1, AMQP_BASIC_ACK_METHOD, amqp_basic_ack_t{tag, and_earlier ? 1 : 0});
  }

  void give_back(const char* id) {
    say(1, AMQP_BASIC_RETURN_METHOD, amqp_basic_return_t{AMQP_NO_ROUTE, bytes_of("NO_ROUTE"), {}, {}});
    amqp_basic_properties_t properties{};
    properties._flags = AMQP_BASIC_MESSAGE_ID_FLAG;
    properties.message_id = bytes_of(id);
    const amqp_frame_t header{AMQP_FRAME_HEADER, 1, {.properties = {AMQP_BASIC_CLASS, 0, &properties, {}}}};
    amqp_send_frame(client.get(), &header);
  }

  /// Keeps the connection alive for as long as it lives. Nothing else may be said meanwhile.
  std::jthread heartbeats() {
    return std::jthread{[this](const std::stop_token& stop) {
      const amqp_frame_t beat{AMQP_FRAME_HEARTBEAT, 0, {}};
      for (; !stop.stop_requested(); std::this_thread::sleep_for(50ms)) amqp_send_frame(client.get(), &beat);
    }};
  }

  std::vector<SendOutcome> outcomes(std::size_t count) {
    std::vector<SendOutcome> all;
    for (const core::SendResult& result : driver->results(count)) all.push_back(result.outcome);
    return all;
  }

  int listener = socket(AF_INET, SOCK_STREAM, 0);
  Route route{.from = "in", .timeout = 1min};
  std::unique_ptr<SinkDriver<Sink>> driver;
  Handle<amqp_connection_state_t_, amqp_destroy_connection> client;
};

TEST_F(AmqpSinkTest, ConfirmsComeInBulkOrOutOfOrderAndAReturnedMessageHasFailedThoughConfirmed) {
  connected();
  for (int offset = 1; offset <= 5; ++offset) driver->send({.offset = {offset}});
  published(5);
  ack(4);
  EXPECT_EQ(driver->results(1).at(0).send_id.offset.value, 4);
  say(1, AMQP_BASIC_NACK_METHOD, amqp_basic_nack_t{3, 0, 0});
  give_back("in/3/2");
  ack(5, true);
  EXPECT_THAT(outcomes(4), ElementsAre(SendOutcome::accepted, SendOutcome::failed, SendOutcome::failed,
                                       SendOutcome::accepted));
}

TEST_F(AmqpSinkTest, WhenTheConnectionDropsOnlyTheUnconfirmedFailAndTheyGoAgainUnderTheSameId) {
  connected();
  for (int offset = 1; offset <= 2; ++offset) driver->send({.offset = {offset}});
  EXPECT_THAT(published(2), ElementsAre("1 in/3/1", "1 in/3/2"));
  ack(2);
  EXPECT_THAT(outcomes(1), ElementsAre(SendOutcome::accepted));
  client.reset();
  EXPECT_THAT(outcomes(1), ElementsAre(SendOutcome::failed));
  driver->send({.offset = {1}});
  welcome();
  EXPECT_THAT(published(1), ElementsAre("1 in/3/1"));
}

TEST_F(AmqpSinkTest, AMessageOfAnUntriedSizeIsRefusedWithoutCostingAnotherItsConfirm) {
  connected().send({.offset = {1}});
  driver->send({.offset = {2}, .value = std::string(5000, 'v')});
  driver->send({.offset = {3}});
  EXPECT_THAT(published(3), ElementsAre("1 in/3/1", "2 in/3/2", "1 in/3/3"));
  say(2, AMQP_CHANNEL_CLOSE_METHOD,
      amqp_channel_close_t{AMQP_PRECONDITION_FAILED, bytes_of("too large"), 0, 0});
  ack(2, true);
  EXPECT_THAT(outcomes(3), ElementsAre(SendOutcome::accepted, SendOutcome::refused, SendOutcome::accepted));
}

TEST_F(AmqpSinkTest, HeadersThatFillAFrameAreSentAndOneByteMoreIsRefused) {
  // Beside the value: 32 bytes and the id, then the names and the other values, and 6 bytes for each header.
  const std::size_t room = AMQP_DEFAULT_FRAME_SIZE - (32 + 6) - (1 + 12 + 6) - (2 * 6);
  const core::SendResult result =
      connected().result_of({.value = "", .headers = {{"h", std::string(room + 1, 'v')}}});
  EXPECT_THAT(result.reason, HasSubstr("must fit an AMQP frame"));
  driver->send({.offset = {1}, .value = "", .headers = {{"h", std::string(room, 'v')}}});
  EXPECT_THAT(published(1), ElementsAre("1 in/3/1"));
  ack(1);
  EXPECT_THAT(outcomes(1), ElementsAre(SendOutcome::accepted));
}

TEST_F(AmqpSinkTest, ABlockedBrokerFailsAnAttemptInTimeButIsNotSentTheMessageAgain) {
  route.timeout = 3s;
  connected().send({.offset = {1}});
  published(1);
  say(0, AMQP_CONNECTION_BLOCKED_METHOD, amqp_connection_blocked_t{bytes_of("low on memory")});
  {
    const std::jthread alive = heartbeats();
    EXPECT_EQ(driver->results(1).at(0).reason, "the broker is blocked: low on memory");
    driver->send({.offset = {1}});
  }
  say(0, AMQP_CONNECTION_UNBLOCKED_METHOD, amqp_connection_unblocked_t{});
  ack(1);
  EXPECT_THAT(outcomes(1), ElementsAre(SendOutcome::accepted));
  driver->send({.offset = {2}});
  EXPECT_THAT(published(1), ElementsAre("1 in/3/2"));
}

TEST_F(AmqpSinkTest, AWriteThatTheBrokerNeverReadsHoldsUpNeitherTheResultNorTheEnd) {
  route.timeout = 3s;
  connected();
  const std::jthread alive = heartbeats();
  EXPECT_EQ(driver->result_of({.value = std::string(32 << 20, 'v')}).outcome, SendOutcome::failed);
  driver.reset();
}

TEST_F(AmqpSinkTest, ABrokerThatFallsSilentInTheMiddleOfAWriteIsLeftForANewConnection) {
  route.timeout = 2s;
  connected();
  EXPECT_EQ(driver->result_of({.value = std::string(32 << 20, 'v')}).outcome, SendOutcome::failed);
  for (pollfd knock{listener, POLLIN, 0}; poll(&knock, 1, 0) == 0;) driver->result_of({.offset = {1}});
}

}  // namespace
}  // namespace tarry::sinks::amqp
