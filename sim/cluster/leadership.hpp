#pragma once

#include <functional>
#include <utility>

#include "sim/cluster/brokers.hpp"

namespace tarry::sim {

/// Which broker leads a partition. On Kafka a coordinator is the leader of an internal partition, so the same
/// rules move coordinators.
class Leadership {
 public:
  Leadership(Brokers& brokers, BrokerId preferred)
      : broker_{brokers.successor_of(preferred)}, is_online_{brokers.is_up(broker_)} {}

  /// `no_broker` while there is no leader.
  [[nodiscard]] BrokerId broker() const { return is_online_ ? broker_ : protocol::no_broker; }
  [[nodiscard]] bool is_online() const { return is_online_; }
  /// Rises with each change of `broker`.
  [[nodiscard]] std::int32_t epoch() const { return epoch_; }

  /// Call this after a broker has stopped or started. `report` is told whether the leader is up, before a
  /// failover and after it. Returns whether `broker` has changed.
  bool update(Brokers& brokers, const std::function<void(bool is_up)>& report) {
    const BrokerId before = broker();
    report(brokers.is_up(broker_));
    broker_ = brokers.successor_of(broker_);
    report(is_online_ = brokers.is_up(broker_));
    if (broker() == before) return false;
    ++epoch_;
    return true;
  }

 private:
  BrokerId broker_;
  bool is_online_;
  std::int32_t epoch_ = 0;
};

/// Which broker coordinates a group, or the transactions. A new coordinator first spends a moment loading.
class Coordinator {
 public:
  /// `key` is a group's name, or `transaction_coordinator_key`.
  Coordinator(Brokers& brokers, std::string key)
      : brokers_{&brokers}, key_{std::move(key)}, leadership_{brokers, brokers.place(key_)} {}

  [[nodiscard]] const std::string& key() const { return key_; }
  [[nodiscard]] BrokerId broker() const { return leadership_.broker(); }
  /// When the coordinator is ready, or was. `never` while there is none.
  [[nodiscard]] Instant loaded_at() const { return loaded_at_; }

  /// The error for a request to the coordinator that arrives at this broker.
  [[nodiscard]] Error check(BrokerId asked) const {
    if (asked != broker()) return Error::not_coordinator;
    return Brokers::now() < loaded_at_ ? Error::coordinator_load_in_progress : Error::none;
  }

  /// See `Leadership::update`.
  bool update() {
    const bool moved = leadership_.update(
        *brokers_, [this](bool is_up) { brokers_->obstacles().coordinator_is_up(key_, is_up); });
    if (moved) loaded_at_ = leadership_.is_online() ? Brokers::now() + time_to_load : never;
    return moved;
  }

 private:
  static constexpr std::chrono::seconds time_to_load{1};

  Brokers* brokers_;
  std::string key_;
  Leadership leadership_;
  Instant loaded_at_ = leadership_.is_online() ? Instant::zero() : never;
};

}  // namespace tarry::sim
