#include "engine/kafka/consumer/source_state_fetcher.hpp"

#include <utility>

#include "engine/kafka/properties.hpp"
#include "engine/kafka/queries.hpp"
#include "engine/os/log.hpp"

namespace tarry::kafka {

SourceStateFetcher::SourceStateFetcher(Route route, Properties properties, rd_kafka_t& consumer,
                                       const WakeFn& wake)
    : route_{std::move(route)}, properties_{std::move(properties)}, consumer_{&consumer}, wake_{&wake} {}

SourceStateFetcher::~SourceStateFetcher() {
  {
    const std::lock_guard lock{mutex_};
    closing_ = true;
  }
  changed_.notify_one();
  if (thread_.joinable()) thread_.join();
}

void SourceStateFetcher::start(core::DescribeSource survey) {
  if (!thread_.joinable()) thread_ = std::thread{&SourceStateFetcher::work, this};
  const std::lock_guard lock{mutex_};
  request_ = survey;
  changed_.notify_one();
}

std::optional<core::SourceState> SourceStateFetcher::poll() {
  if (!answered_) return std::nullopt;
  answered_ = false;
  const std::lock_guard lock{mutex_};
  return std::exchange(answer_, std::nullopt);
}

void SourceStateFetcher::work() {
  for (std::unique_lock lock{mutex_};;) {
    changed_.wait(lock, [this] { return closing_ || request_; });
    if (closing_ || !request_) return;
    const core::DescribeSource survey = *request_;
    request_.reset();
    lock.unlock();
    core::SourceState source_state;
    try {
      source_state = carry_out(survey);
    } catch (const std::exception& error) {
      log::warn("{}: {}", route_.name, error.what());
    }
    lock.lock();
    answer_ = std::move(source_state);
    answered_ = true;
    (*wake_)();
  }
}

core::SourceState SourceStateFetcher::carry_out(core::DescribeSource survey) {
  core::SourceState source_state{count_partitions(survey.urgent ? own_client() : *consumer_, route_.from)};
  if (source_state.partitions == survey.expected_count) {
    if (!survey.urgent) own_client_.reset();
    last_count_ = source_state.partitions;
    return source_state;
  }
  if (closing_) return {};
  for (const auto& [partition, end] :
       read_end_offsets(own_client(), *all_partitions(route_.from, source_state.partitions)))
    source_state.ends.push_back(end);
  if (closing_) return {};
  const PartitionList all = all_partitions(route_.from, source_state.partitions);
  for (auto& commit : read_commits(own_client(), *all))
    source_state.checkpoints.push_back(commit.value_or(Checkpoint{}));
  if (std::exchange(last_count_, source_state.partitions) != source_state.partitions &&
      survey.expected_count != 0) {
    refresh_subscription(*consumer_);
    news_ = true;
  }
  return source_state;
}

rd_kafka_t& SourceStateFetcher::own_client() {
  // A partition ends at its last acknowledged record, whatever transaction is open before that.
  if (!own_client_)
    own_client_ = make_client(RD_KAFKA_CONSUMER, offset_query_conf(route_, properties_, "read_uncommitted"));
  discard_events(*own_client_);
  return *own_client_;
}

}  // namespace tarry::kafka
