#include "engine/sinks/amqp/sink.hpp"

#include <amqp_tcp_socket.h>
#include <gmock/gmock.h>
#include <netinet/in.h>

#include <thread>

#include "engine/testing/sink_driver.hpp"

namespace tarry::sinks::amqp {
namespace {

using namespace std::chrono_literals;
using core::SendOutcome;
using testing::ElementsAre;
using testing::HasSubstr;

/// Each test acts as the broker on a loopback socket, and reads and writes the AMQP frames itself.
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

  SinkDriver<Sink>& connect_sink() {
    driver = std::make_unique<SinkDriver<Sink>>(route);
    accept_connection();
    return *driver;
  }

  void accept_connection() {
    client.reset(amqp_new_connection());
    amqp_tcp_socket_set_sockfd(amqp_tcp_socket_new(client.get()), accept(listener, nullptr, nullptr));
    next_frame();
    amqp_tune_connection(client.get(), 0, AMQP_DEFAULT_FRAME_SIZE, 0);
    send_method(0, AMQP_CONNECTION_START_METHOD, amqp_connection_start_t{0, 9, {}, bytes_of("PLAIN"), {}});
    send_method(0, AMQP_CONNECTION_TUNE_METHOD, amqp_connection_tune_t{2, AMQP_DEFAULT_FRAME_SIZE, 0});
    send_method(0, AMQP_CONNECTION_OPEN_OK_METHOD, amqp_connection_open_ok_t{});
    for (const amqp_channel_t channel : {amqp_channel_t{1}, amqp_channel_t{2}})
      send_method(channel, AMQP_CHANNEL_OPEN_OK_METHOD, amqp_channel_open_ok_t{});
  }

  amqp_frame_t next_frame() {
    amqp_frame_t frame{};
    if (amqp_simple_wait_frame(client.get(), &frame) != AMQP_STATUS_OK)
      throw std::runtime_error{"the sink hung up"};
    return frame;
  }

  /// Waits for `count` messages, and returns each as "CHANNEL MESSAGE_ID".
  std::vector<std::string> read_published(std::size_t count) {
    std::vector<std::string> all;
    while (all.size() < count) {
      const amqp_frame_t frame = next_frame();
      if (frame.frame_type != AMQP_FRAME_HEADER) continue;
      const auto* properties = static_cast<amqp_basic_properties_t*>(frame.payload.properties.decoded);
      all.push_back(std::to_string(frame.channel) + ' ' + std::string{view(properties->message_id)});
    }
    return all;
  }

  void send_method(amqp_channel_t channel, amqp_method_number_t method, auto arguments) {
    amqp_send_method(client.get(), channel, method, &arguments);
  }
  void ack(std::uint64_t tag, bool multiple = false) {
    send_method(1, AMQP_BASIC_ACK_METHOD, amqp_basic_ack_t{tag, multiple ? 1 : 0});
  }

  void return_message(const char* id) {
    send_method(1, AMQP_BASIC_RETURN_METHOD,
                amqp_basic_return_t{AMQP_NO_ROUTE, bytes_of("NO_ROUTE"), {}, {}});
    amqp_basic_properties_t properties{};
    properties._flags = AMQP_BASIC_MESSAGE_ID_FLAG;
    properties.message_id = bytes_of(id);
    const amqp_frame_t header{AMQP_FRAME_HEADER, 1, {.properties = {AMQP_BASIC_CLASS, 0, &properties, {}}}};
    amqp_send_frame(client.get(), &header);
  }

  /// Sends heartbeats until the returned thread is destroyed. The test must send no other frame meanwhile.
  std::jthread start_heartbeats() {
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

TEST_F(AmqpSinkTest, AMessageHasTheRoutesContentType) {
  route.amqp.content_type = "application/json";
  connect_sink().send({});
  amqp_frame_t frame = next_frame();
  while (frame.frame_type != AMQP_FRAME_HEADER) frame = next_frame();
  EXPECT_EQ(view(static_cast<amqp_basic_properties_t*>(frame.payload.properties.decoded)->content_type),
            "application/json");
}

TEST_F(AmqpSinkTest, ConfirmsMayBeMultipleOrOutOfOrderAndAReturnedMessageFails) {
  connect_sink();
  for (int offset = 1; offset <= 5; ++offset) driver->send({.offset = {offset}});
  read_published(5);
  ack(4);
  EXPECT_EQ(driver->results(1).at(0).send_id.offset.value, 4);
  send_method(1, AMQP_BASIC_NACK_METHOD, amqp_basic_nack_t{3, 0, 0});
  return_message("in/3/2@0");
  ack(5, true);
  EXPECT_THAT(outcomes(4), ElementsAre(SendOutcome::accepted, SendOutcome::failed, SendOutcome::failed,
                                       SendOutcome::accepted));
}

TEST_F(AmqpSinkTest, ABrokenConnectionFailsOnlyUnconfirmedMessagesAndARetryKeepsItsId) {
  connect_sink();
  for (int offset = 1; offset <= 2; ++offset) driver->send({.offset = {offset}});
  EXPECT_THAT(read_published(2), ElementsAre("1 in/3/1@0", "1 in/3/2@0"));
  ack(2);
  EXPECT_THAT(outcomes(1), ElementsAre(SendOutcome::accepted));
  client.reset();
  EXPECT_THAT(outcomes(1), ElementsAre(SendOutcome::failed));
  driver->send({.offset = {1}});
  accept_connection();
  EXPECT_THAT(read_published(1), ElementsAre("1 in/3/1@0"));
}

TEST_F(AmqpSinkTest, ALargeMessageHasItsOwnChannelSoItsRefusalLosesNoOtherConfirm) {
  connect_sink().send({.offset = {1}});
  driver->send({.offset = {2}, .value = std::string(5000, 'v')});
  driver->send({.offset = {3}});
  EXPECT_THAT(read_published(3), ElementsAre("1 in/3/1@0", "2 in/3/2@0", "1 in/3/3@0"));
  send_method(2, AMQP_CHANNEL_CLOSE_METHOD,
              amqp_channel_close_t{AMQP_PRECONDITION_FAILED, bytes_of("too large"), 0, 0});
  ack(2, true);
  EXPECT_THAT(outcomes(3), ElementsAre(SendOutcome::accepted, SendOutcome::refused, SendOutcome::accepted));
}

TEST_F(AmqpSinkTest, ALateRefusalIsNotTakenForThatOfTheChannelsNextMessage) {
  const auto refuse = [&](amqp_channel_t channel) {
    send_method(channel, AMQP_CHANNEL_CLOSE_METHOD,
                amqp_channel_close_t{AMQP_PRECONDITION_FAILED, bytes_of("too large"), 0, 0});
  };
  route.timeout = 2s;
  connect_sink().send({.offset = {1}});
  read_published(1);
  {
    const std::jthread heartbeat_thread = start_heartbeats();
    std::this_thread::sleep_for(route.timeout);
  }
  // The answer shows that the sink has read a frame since the timeout, and so has noticed it.
  refuse(2);
  for (amqp_frame_t frame{}; frame.channel != 2 || frame.payload.method.id != AMQP_CHANNEL_CLOSE_OK_METHOD;)
    frame = next_frame();
  EXPECT_THAT(outcomes(1), ElementsAre(SendOutcome::failed));
  driver->send({.offset = {2}, .value = std::string(5000, 'v')});
  EXPECT_THAT(read_published(1), ElementsAre("1 in/3/2@0"));
  refuse(1);
  EXPECT_THAT(outcomes(1), ElementsAre(SendOutcome::batch_failed));
}

TEST_F(AmqpSinkTest, ARetryThatOnlyWaitsForAChannelIsGivenBackAndHasNotFailed) {
  route.timeout = 2s;
  connect_sink();
  const std::jthread heartbeat_thread = start_heartbeats();
  // One of the two channels is for retries, and the first of them hangs on it.
  for (const std::int64_t offset : {1, 2, 3}) driver->retry({.offset = {offset}});
  EXPECT_THAT(outcomes(3), testing::IsSupersetOf({SendOutcome::failed, SendOutcome::requeued}));
}

TEST_F(AmqpSinkTest, HeadersThatFillAFrameAreSentAndOneByteMoreIsRefused) {
  // The frame also holds 32 fixed bytes and the id, both names and the value of tarry-source, and 6 bytes for
  // each of the two headers.
  const std::size_t room = AMQP_DEFAULT_FRAME_SIZE - (32 + 8) - (1 + 12 + 6) - (2 * 6);
  const core::SendResult result =
      connect_sink().result_of({.value = "", .headers = {{"h", std::string(room + 1, 'v')}}});
  EXPECT_THAT(result.reason, HasSubstr("must fit an AMQP frame"));
  driver->send({.offset = {1}, .value = "", .headers = {{"h", std::string(room, 'v')}}});
  EXPECT_THAT(read_published(1), ElementsAre("1 in/3/1@0"));
  ack(1);
  EXPECT_THAT(outcomes(1), ElementsAre(SendOutcome::accepted));
}

TEST_F(AmqpSinkTest, ASendToABlockedBrokerTimesOutAndItsRetryIsNotPublishedAgain) {
  route.timeout = 3s;
  connect_sink().send({.offset = {1}});
  read_published(1);
  send_method(0, AMQP_CONNECTION_BLOCKED_METHOD, amqp_connection_blocked_t{bytes_of("low on memory")});
  {
    const std::jthread heartbeat_thread = start_heartbeats();
    EXPECT_EQ(driver->results(1).at(0).reason, "the broker is blocked: low on memory");
    driver->send({.offset = {1}});
  }
  send_method(0, AMQP_CONNECTION_UNBLOCKED_METHOD, amqp_connection_unblocked_t{});
  ack(1);
  EXPECT_THAT(outcomes(1), ElementsAre(SendOutcome::accepted));
  driver->send({.offset = {2}});
  EXPECT_THAT(read_published(1), ElementsAre("1 in/3/2@0"));
}

TEST_F(AmqpSinkTest, AStuckWriteBlocksNeitherTheResultNorTheDestructor) {
  route.timeout = 3s;
  connect_sink();
  const std::jthread heartbeat_thread = start_heartbeats();
  EXPECT_EQ(driver->result_of({.value = std::string(32 << 20, 'v')}).outcome, SendOutcome::deferred);
  driver.reset();
}

TEST_F(AmqpSinkTest, TheSinkReconnectsIfTheBrokerGoesSilentDuringAWrite) {
  route.timeout = 2s;
  connect_sink();
  EXPECT_EQ(driver->result_of({.value = std::string(32 << 20, 'v')}).outcome, SendOutcome::failed);
  for (pollfd new_connection{listener, POLLIN, 0}; poll(&new_connection, 1, 0) == 0;)
    driver->result_of({.offset = {1}});
}

}  // namespace
}  // namespace tarry::sinks::amqp
