#pragma once

#include <librdkafka/rdkafka.h>

#include <cstdint>
#include <map>
#include <mutex>
#include <string_view>

namespace tarry::kafka {

/// Notices when a transactional producer has lost a broker that it was connected to.
///
/// librdkafka caches a group's coordinator. If that broker then leaves the cluster, the producer's next
/// attempt to send offsets waits for it, past any timeout. A producer that has lost a broker must therefore
/// be replaced.
class BrokerWatch {
 public:
  /// Starts anew, for the producer that is made from `conf`. The watch must outlive that producer.
  void attach(rd_kafka_conf_t& conf);
  [[nodiscard]] bool has_lost_a_broker() const;

 private:
  void on_state_change(std::int32_t broker, std::string_view state);

  mutable std::mutex mutex_;
  std::map<std::int32_t, bool> is_up_;  ///< For each broker that has ever been up.
  bool has_replaced_a_broker_ = false;
};

}  // namespace tarry::kafka
