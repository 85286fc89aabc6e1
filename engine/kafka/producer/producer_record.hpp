#pragma once

#include <librdkafka/rdkafka.h>

#include <functional>
#include <string>
#include <vector>

#include "engine/core/dispatch/send.hpp"
#include "engine/sinks/added_headers.hpp"

// A send on its way to a topic, and what librdkafka's report on it means.
namespace tarry::kafka {

/// Adds a send's headers to those of its record.
using HeaderAdder = std::function<void(const core::Send&, const sinks::AddHeader&)>;

/// What both kinds of sink to Kafka are told.
struct Destination {
  std::string name;  ///< For logs and the client id.
  std::string topic;
  Ordering ordering = Ordering::key;
  Retry retry{};
  bool gives_up = false;  ///< On records, so that batches may not retry for ever if `retry` has a limit.
  HeaderAdder header_adder{};
  std::vector<std::string> other_topics{};  ///< That a send may name.
  std::string store{};
};

inline std::vector<std::string> topics_of(const Destination& destination) {
  std::vector topics{destination.topic};
  topics.insert(topics.end(), destination.other_topics.begin(), destination.other_topics.end());
  return topics;
}

struct ProducerRecord {
  core::Send send;
  SteadyTime sent_at{};

  bool bare = false;                              ///< It is a dead letter that has no room for labels.
  std::optional<std::int32_t> store_partition{};  ///< It is a write to this partition of the store.
};

struct DeliveryReport {
  ProducerRecord producer_record;
  rd_kafka_resp_err_t error;
  core::RecordMetadata metadata{};
};

core::SendOutcome outcome_of(const DeliveryReport& report);

/// If several records were refused as too large, lowers `batch.size` for the next producer. librdkafka does
/// not split a batch.
void fit_batches(const std::vector<DeliveryReport>& reports, Properties& properties);

/// If it is a dead letter that may be too large only for its labels, says so in the log and returns true.
bool should_go_bare(const DeliveryReport& report, const std::string& route);

}  // namespace tarry::kafka
