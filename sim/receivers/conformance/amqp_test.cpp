// Each test states one thing that RabbitMQ does. The tests run against a real RabbitMQ if
// TARRY_LIVE_RECEIVERS is set, and otherwise against the fake, which shows that the two behave alike.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <deque>
#include <numeric>
#include <random>
#include <thread>

#include "engine/sinks/amqp/connection.hpp"
#include "sim/receivers/amqp.hpp"
#include "sim/receivers/conformance/backend.hpp"
#include "sim/receivers/conformance/rabbit_client.hpp"
#include "sim/workload/payload.hpp"

namespace tarry::sim::receivers {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using Kind = AmqpResponse::Kind;

constexpr std::size_t size_limit = 200'000;  // As in live/receivers.sh.

/// The engine's AMQP connection, with one channel in confirm mode, and a broker with one queue. The broker is
/// set up to respond to each message as `response` says.
class Publisher {
 public:
  explicit Publisher(Kind response) : response_{response} {
    route_.to =
        fmt::format("amqp://127.0.0.1:{}", has_real_receivers() ? set_up_real_broker() : start_fake_broker());
    connection = std::make_unique<sinks::amqp::Connection>(route_);
    connection->send(1, AMQP_CHANNEL_OPEN_METHOD, amqp_channel_open_t{});
    receive(1);
    connection->send(1, AMQP_CONFIRM_SELECT_METHOD, amqp_confirm_select_t{});
    receive(1);
  }

  void publish(Record record = {.value = "v"}) {
    const core::Send send{{.offset = {published_++}},
                          tarry::pack(tarry::Record{{record.offset},
                                                    record.timestamp,
                                                    std::move(record.key),
                                                    std::move(record.value),
                                                    std::move(record.headers)})};
    connection->publish(1, sinks::amqp::MessageBuilder{route_}.build(send));
  }

  /// Describes the next `count` frames, leaving out heartbeats. Returns fewer if the time runs out or the
  /// connection ends.
  std::vector<std::string> receive(std::size_t count, Duration timeout = 60s) {
    std::vector<std::string> frames;
    try {
      for (const auto end = std::chrono::steady_clock::now() + timeout;
           frames.size() < count && std::chrono::steady_clock::now() < end;) {
        if (const auto frame = connection->receive()) {
          frames.push_back(describe(*frame));
        } else {
          std::this_thread::sleep_for(1ms);
        }
      }
    } catch (const sinks::amqp::ConnectionError&) {
      frames.emplace_back("hung up");
    }
    return frames;
  }

  /// Removes the first message from the broker's queue.
  std::optional<Arrival> take() {
    if (rabbit_) {
      const auto taken = rabbit_->take(route_.amqp.exchange);
      EXPECT_TRUE(!taken || taken->persistent);
      return taken ? std::optional{taken->arrival} : std::nullopt;
    }
    return taken_ < queue_.size() ? std::optional{queue_[taken_++]} : std::nullopt;
  }

  std::unique_ptr<sinks::amqp::Connection> connection;
  Instant alarm_ends{};  ///< The fake broker has a memory alarm until then.

 private:
  int set_up_real_broker() {
    const int port = real_port("amqp");
    const std::string& name = route_.amqp.exchange = "conformance-" + std::to_string(std::random_device{}());
    rabbit_.emplace(port);
    if (response_ != Kind::no_exchange) rabbit_->declare(name, response_ == Kind::nack);
    if (response_ != Kind::no_exchange && response_ != Kind::unroutable) rabbit_->bind(name, true);
    return port;
  }

  int start_fake_broker() {
    const auto respond = [this](const Arrival& arrival) -> AmqpResponse {
      if (Simulation::current().now() < alarm_ends) return {Kind::block, alarm_ends};
      return {arrival.record.value.value_or("").size() > size_limit ? Kind::too_large : response_};
    };
    return static_cast<int>(
        open_amqp_receiver(respond, [this](const Arrival& arrival) { queue_.push_back(arrival); }, random_));
  }

  static std::string describe(const amqp_frame_t& frame) {
    if (frame.frame_type == AMQP_FRAME_BODY)
      return fmt::format("body {}", text_of(frame.payload.body_fragment));
    if (frame.frame_type == AMQP_FRAME_HEADER) {
      return fmt::format(
          "id {}",
          text_of(static_cast<amqp_basic_properties_t*>(frame.payload.properties.decoded)->message_id));
    }
    const auto [id, decoded] = frame.payload.method;
    if (id == AMQP_BASIC_ACK_METHOD) {
      const auto [tag, multiple] = *static_cast<amqp_basic_ack_t*>(decoded);
      return fmt::format("ack {}{}", tag, multiple != 0 ? " and earlier" : "");
    }
    if (id == AMQP_BASIC_NACK_METHOD)
      return fmt::format("nack {}", static_cast<amqp_basic_nack_t*>(decoded)->delivery_tag);
    // All three begin with a reply code.
    const bool has_code = id == AMQP_BASIC_RETURN_METHOD || id == AMQP_CHANNEL_CLOSE_METHOD ||
                          id == AMQP_CONNECTION_CLOSE_METHOD;
    return amqp_method_name(id) + (has_code ? fmt::format(" {}", *static_cast<std::uint16_t*>(decoded)) : "");
  }

  Kind response_;
  Route route_{.from = "in", .timeout = 4s};
  std::optional<RabbitClient> rabbit_;
  Random random_{Seed{1}, "receiver"};
  std::deque<Arrival> queue_;
  std::size_t taken_ = 0;
  std::int64_t published_ = 0;
};

void with_publisher(Kind response, const std::function<void(Publisher&)>& test) {
  on_backend([&] {
    Publisher publisher{response};
    test(publisher);
  });
}

TEST(ReceiverConformance, OddRecordsAreEnqueuedWholeAndInOrderAndEachIsConfirmed) {
  with_publisher(Kind::enqueue, [](Publisher& publisher) {
    constexpr int count = 300;
    Random random{Seed{1}, "records"};
    std::vector<props::Fingerprint> sent;
    for (int i = 0; i < count; ++i) {
      Record record = make_record({.size = i == 7 ? 150'000 : 40, .odd = 0.9}, i, props::RecordId{}, random);
      sent.push_back(fingerprint_of(record));
      publisher.publish(std::move(record));
    }
    std::set<int> unconfirmed;
    for (int tag = 1; tag <= count; ++tag) unconfirmed.insert(tag);
    while (!unconfirmed.empty()) {
      const std::string confirm = publisher.receive(1).at(0);
      const auto tag = unconfirmed.find(std::stoi(confirm.substr(4)));
      ASSERT_TRUE(confirm.starts_with("ack") && tag != unconfirmed.end()) << confirm;
      unconfirmed.erase(confirm.ends_with("earlier") ? unconfirmed.begin() : tag, std::next(tag));
    }
    for (std::size_t i = 0; i < count; ++i) {
      const Arrival arrival = publisher.take().value_or(Arrival{});
      EXPECT_EQ(arrival.id, fmt::format("in/0/{}@0", i));
      EXPECT_EQ(fingerprint_of(arrival.record), sent[i]) << i;
    }
  });
}

TEST(ReceiverConformance, AFullQueueNacks) {
  with_publisher(Kind::nack, [](Publisher& publisher) {
    publisher.publish();
    EXPECT_THAT(publisher.receive(1), ElementsAre("nack 1"));
    EXPECT_FALSE(publisher.take());
  });
}

TEST(ReceiverConformance, WithoutABindingAMessageIsReturnedAndThenConfirmed) {
  with_publisher(Kind::unroutable, [](Publisher& publisher) {
    publisher.publish();
    EXPECT_THAT(publisher.receive(4),
                ElementsAre("AMQP_BASIC_RETURN_METHOD 312", "id in/0/0@0", "body v", "ack 1"));
    EXPECT_FALSE(publisher.take());
  });
}

TEST(ReceiverConformance, AMissingExchangeClosesTheChannel) {
  with_publisher(Kind::no_exchange, [](Publisher& publisher) {
    publisher.publish();
    EXPECT_THAT(publisher.receive(1), ElementsAre("AMQP_CHANNEL_CLOSE_METHOD 404"));
  });
}

TEST(ReceiverConformance, ATooLargeMessageClosesTheChannelAndTheNextIsDiscarded) {
  with_publisher(Kind::enqueue, [](Publisher& publisher) {
    publisher.publish({.value = std::string(size_limit + 1, 'v')});
    publisher.publish();
    EXPECT_THAT(publisher.receive(1), ElementsAre("AMQP_CHANNEL_CLOSE_METHOD 406"));
    publisher.connection->send(1, AMQP_CHANNEL_CLOSE_OK_METHOD, amqp_channel_close_ok_t{});
    publisher.connection->send(1, AMQP_CHANNEL_OPEN_METHOD, amqp_channel_open_t{});
    EXPECT_THAT(publisher.receive(1), ElementsAre("AMQP_CHANNEL_OPEN_OK_METHOD"));
    EXPECT_FALSE(publisher.take());
  });
}

TEST(ReceiverConformance, AnAlarmBlocksWithHeartbeatsAndAfterwardsWhatWasWrittenIsEnqueued) {
  with_publisher(Kind::enqueue, [](Publisher& publisher) {
    if (has_real_receivers()) run_receivers_script("alarm");
    if (!has_real_receivers()) publisher.alarm_ends = Simulation::current().now() + 10s;
    publisher.publish();
    EXPECT_THAT(publisher.receive(1), ElementsAre("AMQP_CONNECTION_BLOCKED_METHOD"));
    EXPECT_THAT(publisher.receive(1, 9s), testing::IsEmpty());
    if (has_real_receivers()) run_receivers_script("calm");
    EXPECT_THAT(publisher.receive(2), ElementsAre("AMQP_CONNECTION_UNBLOCKED_METHOD", "ack 1"));
    EXPECT_TRUE(publisher.take());
  });
}

TEST(ReceiverConformance, AForcedCloseGivesItsCause) {
  with_publisher(Kind::shut_down, [](Publisher& publisher) {
    if (has_real_receivers()) {
      run_receivers_script("close");
    } else {
      publisher.publish();
    }
    EXPECT_THAT(publisher.receive(1), ElementsAre("AMQP_CONNECTION_CLOSE_METHOD 320"));
  });
}

TEST(ReceiverConformance, AClientThatSendsNoHeartbeatsIsDropped) {
  with_publisher(Kind::enqueue, [](Publisher& publisher) {
    std::this_thread::sleep_for(9s);
    EXPECT_THAT(publisher.receive(1), ElementsAre("hung up"));
  });
}

}  // namespace
}  // namespace tarry::sim::receivers
