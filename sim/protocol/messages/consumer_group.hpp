#pragma once

#include "sim/protocol/messages/common.hpp"

// The request of the consumer group protocol of KIP-848, in which the coordinator assigns the partitions.
namespace tarry::sim::protocol {

struct ConsumerGroupHeartbeat {
  static constexpr Api api{68, 0, 1, 0};

  // Member epochs with a meaning of their own.
  static constexpr std::int32_t joining = 0;
  static constexpr std::int32_t leaving = -1;
  static constexpr std::int32_t leaving_for_a_while = -2;

  using Partitions = std::vector<TopicOf<std::int32_t, 0>>;

  std::string group{};
  std::string member{};
  std::int32_t epoch = joining;
  NullableString instance{};
  // Each of the rest is null or -1 if it has not changed since the last heartbeat.
  Milliseconds rebalance_timeout{-1};
  std::optional<std::vector<std::string>> topics{};
  NullableString topic_regex{};
  NullableString assignor{};
  std::optional<Partitions> owned{};

  void fields(Fields& f) {
    f.always(group, member, epoch, instance, /*rack=*/no_text(), rebalance_timeout, topics);
    f.since(1, topic_regex).always(assignor, owned);
  }

  struct Assignment {
    Partitions topics{};

    void fields(Fields& f) { f.always(topics); }
  };

  struct Response {
    Error error = Error::none;
    NullableString member{};
    std::int32_t epoch = 0;
    Milliseconds heartbeat_interval{};
    std::optional<Assignment> assignment{};

    void fields(Fields& f) {
      f.always(no_throttle(), error, no_text(), member, epoch, heartbeat_interval, assignment);
    }
  };
};

}  // namespace tarry::sim::protocol
