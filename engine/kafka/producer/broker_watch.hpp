#pragma once

#include <librdkafka/rdkafka.h>

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <string_view>
#include <thread>

#include "engine/os/wake_event.hpp"

namespace tarry::kafka {

class ProducerClient;

/// Keeps a transactional producer from waiting for a broker that has left the cluster.
///
/// librdkafka caches a group's coordinator. If that broker then leaves the cluster, the producer's next
/// attempt to send offsets waits for it, past any timeout. It looks for a new coordinator only when some
/// connection goes up or down.
class BrokerWatch {
 public:
  BrokerWatch() : thread_{&BrokerWatch::work, this} {}
  BrokerWatch(const BrokerWatch&) = delete;
  BrokerWatch& operator=(const BrokerWatch&) = delete;
  ~BrokerWatch();

  /// Starts anew, for the producer that is made from `conf`. The watch must outlive that producer.
  void attach(rd_kafka_conf_t& conf);
  /// Such a producer should be replaced.
  [[nodiscard]] bool has_lost_a_broker() const;

  /// Makes a call that needs the group's coordinator, or fails if the producer has lost a broker. If it loses
  /// one during the call, the watch opens and closes connections until the call returns.
  rd_kafka_resp_err_t call_coordinator(ProducerClient& producer,
                                       const std::function<rd_kafka_resp_err_t()>& call);

 private:
  void on_state_change(std::int32_t broker, std::string_view state);
  void work();

  mutable std::mutex mutex_;
  std::map<std::int32_t, bool> is_up_;  ///< For each broker that has ever been up.
  bool has_replaced_a_broker_ = false;

  /// Guards `calling_`. It is not `mutex_`, which librdkafka's threads take while they hold locks of their
  /// own.
  std::mutex call_mutex_;
  ProducerClient* calling_ = nullptr;
  os::WakeEvent wake_event_;
  std::atomic<bool> closing_ = false;
  std::thread thread_;
};

}  // namespace tarry::kafka
