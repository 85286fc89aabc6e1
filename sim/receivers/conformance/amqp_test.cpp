// Each test says what RabbitMQ does. With TARRY_LIVE_RECEIVERS set, that is held against RabbitMQ, and
// otherwise against the simulated peer.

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
using sinks::amqp::view;
using testing::ElementsAre;
using Kind = AmqpResponse::Kind;

constexpr std::size_t size_limit = 200'000;  // As in live/receivers.sh.

/// A publisher with one channel in confirm mode, and a broker whose one queue is as `state` says.
class Stage {
 public:
  explicit Stage(Kind state) : state_{state} {
    route_.to = fmt::format("amqp://127.0.0.1:{}", has_real_peers() ? prepare_rabbit() : prepare_peer());
    link = std::make_unique<sinks::amqp::Connection>(route_);
    link->send(1, AMQP_CHANNEL_OPEN_METHOD, amqp_channel_open_t{});
    hear(1);
    link->send(1, AMQP_CONFIRM_SELECT_METHOD, amqp_confirm_select_t{});
    hear(1);
  }

  void publish(Record record = {.value = "v"}) {
    const core::Send send{{.offset = {published_++}},
                          std::make_shared<tarry::Record>(tarry::Record{{record.offset},
                                                                        record.timestamp,
                                                                        std::move(record.key),
                                                                        std::move(record.value),
                                                                        std::move(record.headers)})};
    link->publish(1, sinks::amqp::MessageBuilder{route_}.compose(send));
  }

  /// The next frames but for heartbeats. Fewer if the time runs out, or the connection ends.
  std::vector<std::string> hear(std::size_t count, Duration patience = 60s) {
    std::vector<std::string> heard;
    try {
      for (const auto end = std::chrono::steady_clock::now() + patience;
           heard.size() < count && std::chrono::steady_clock::now() < end;) {
        if (const auto frame = link->receive()) {
          heard.push_back(describe(*frame));
        } else {
          std::this_thread::sleep_for(1ms);
        }
      }
    } catch (const sinks::amqp::ConnectionError&) {
      heard.emplace_back("hung up");
    }
    return heard;
  }

  std::optional<Arrival> take() {
    if (rabbit_) {
      const auto taken = rabbit_->take(route_.amqp.exchange);
      EXPECT_TRUE(!taken || taken->persistent);
      return taken ? std::optional{taken->arrival} : std::nullopt;
    }
    return taken_ < queue_.size() ? std::optional{queue_[taken_++]} : std::nullopt;
  }

  std::unique_ptr<sinks::amqp::Connection> link;
  Instant alarm_ends{};

 private:
  int prepare_rabbit() {
    const int port = real_port("amqp");
    const std::string& name = route_.amqp.exchange = "conformance-" + std::to_string(std::random_device{}());
    rabbit_.emplace(port);
    if (state_ != Kind::no_exchange) rabbit_->declare(name, state_ == Kind::nack);
    if (state_ != Kind::no_exchange && state_ != Kind::unroutable) rabbit_->bind(name, true);
    return port;
  }

  int prepare_peer() {
    const auto react = [this](const Arrival& arrival) -> AmqpResponse {
      if (Simulation::current().now() < alarm_ends) return {Kind::block, alarm_ends};
      return {arrival.record.value.value_or("").size() > size_limit ? Kind::too_large : state_};
    };
    return static_cast<int>(
        open_amqp_receiver(react, [this](const Arrival& arrival) { queue_.push_back(arrival); }, random_));
  }

  static std::string describe(const amqp_frame_t& frame) {
    if (frame.frame_type == AMQP_FRAME_BODY) return fmt::format("body {}", view(frame.payload.body_fragment));
    if (frame.frame_type == AMQP_FRAME_HEADER) {
      return fmt::format(
          "id {}", view(static_cast<amqp_basic_properties_t*>(frame.payload.properties.decoded)->message_id));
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

  Kind state_;
  Route route_{.from = "in", .timeout = 4s};
  std::optional<RabbitClient> rabbit_;
  Random random_{Seed{1}, "peer"};
  std::deque<Arrival> queue_;
  std::size_t taken_ = 0;
  std::int64_t published_ = 0;
};

void on_stage(Kind state, const std::function<void(Stage&)>& act) {
  on_backend([&] {
    Stage stage{state};
    act(stage);
  });
}

TEST(ReceiverConformance, OddRecordsAreEnqueuedWholeAndInOrderAndEachIsConfirmed) {
  on_stage(Kind::enqueue, [](Stage& stage) {
    constexpr int count = 300;
    Random random{Seed{1}, "records"};
    std::vector<props::Fingerprint> sent;
    for (int i = 0; i < count; ++i) {
      Record record = make_record({.size = i == 7 ? 150'000 : 40, .odd = 0.9}, i, props::RecordId{}, random);
      sent.push_back(fingerprint_of(record));
      stage.publish(std::move(record));
    }
    std::set<int> unconfirmed;
    for (int tag = 1; tag <= count; ++tag) unconfirmed.insert(tag);
    while (!unconfirmed.empty()) {
      const std::string confirm = stage.hear(1).at(0);
      const auto tag = unconfirmed.find(std::stoi(confirm.substr(4)));
      ASSERT_TRUE(confirm.starts_with("ack") && tag != unconfirmed.end()) << confirm;
      unconfirmed.erase(confirm.ends_with("earlier") ? unconfirmed.begin() : tag, std::next(tag));
    }
    for (std::size_t i = 0; i < count; ++i) {
      const Arrival arrival = stage.take().value_or(Arrival{});
      EXPECT_EQ(arrival.id, fmt::format("in/0/{}", i));
      EXPECT_EQ(fingerprint_of(arrival.record), sent[i]) << i;
    }
  });
}

TEST(ReceiverConformance, AFullQueueNacks) {
  on_stage(Kind::nack, [](Stage& stage) {
    stage.publish();
    EXPECT_THAT(stage.hear(1), ElementsAre("nack 1"));
    EXPECT_FALSE(stage.take());
  });
}

TEST(ReceiverConformance, WithoutABindingAMessageIsReturnedAndThenConfirmed) {
  on_stage(Kind::unroutable, [](Stage& stage) {
    stage.publish();
    EXPECT_THAT(stage.hear(4), ElementsAre("AMQP_BASIC_RETURN_METHOD 312", "id in/0/0", "body v", "ack 1"));
    EXPECT_FALSE(stage.take());
  });
}

TEST(ReceiverConformance, AMissingExchangeClosesTheChannel) {
  on_stage(Kind::no_exchange, [](Stage& stage) {
    stage.publish();
    EXPECT_THAT(stage.hear(1), ElementsAre("AMQP_CHANNEL_CLOSE_METHOD 404"));
  });
}

TEST(ReceiverConformance, ATooLargeMessageClosesTheChannelAndTheNextIsDiscarded) {
  on_stage(Kind::enqueue, [](Stage& stage) {
    stage.publish({.value = std::string(size_limit + 1, 'v')});
    stage.publish();
    EXPECT_THAT(stage.hear(1), ElementsAre("AMQP_CHANNEL_CLOSE_METHOD 406"));
    stage.link->send(1, AMQP_CHANNEL_CLOSE_OK_METHOD, amqp_channel_close_ok_t{});
    stage.link->send(1, AMQP_CHANNEL_OPEN_METHOD, amqp_channel_open_t{});
    EXPECT_THAT(stage.hear(1), ElementsAre("AMQP_CHANNEL_OPEN_OK_METHOD"));
    EXPECT_FALSE(stage.take());
  });
}

TEST(ReceiverConformance, AnAlarmBlocksWithHeartbeatsAndAfterwardsWhatWasWrittenIsEnqueued) {
  on_stage(Kind::enqueue, [](Stage& stage) {
    if (has_real_peers()) command_peers("alarm");
    if (!has_real_peers()) stage.alarm_ends = Simulation::current().now() + 10s;
    stage.publish();
    EXPECT_THAT(stage.hear(1), ElementsAre("AMQP_CONNECTION_BLOCKED_METHOD"));
    EXPECT_THAT(stage.hear(1, 9s), testing::IsEmpty());
    if (has_real_peers()) command_peers("calm");
    EXPECT_THAT(stage.hear(2), ElementsAre("AMQP_CONNECTION_UNBLOCKED_METHOD", "ack 1"));
    EXPECT_TRUE(stage.take());
  });
}

TEST(ReceiverConformance, AForcedCloseGivesItsCause) {
  on_stage(Kind::shut_down, [](Stage& stage) {
    has_real_peers() ? command_peers("close") : stage.publish();
    EXPECT_THAT(stage.hear(1), ElementsAre("AMQP_CONNECTION_CLOSE_METHOD 320"));
  });
}

TEST(ReceiverConformance, AClientThatSendsNoHeartbeatsIsDropped) {
  on_stage(Kind::enqueue, [](Stage& stage) {
    std::this_thread::sleep_for(9s);
    EXPECT_THAT(stage.hear(1), ElementsAre("hung up"));
  });
}

}  // namespace
}  // namespace tarry::sim::receivers
