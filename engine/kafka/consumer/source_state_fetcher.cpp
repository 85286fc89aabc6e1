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

void SourceStateFetcher::start(core::DescribeSource request) {
  if (!thread_.joinable()) thread_ = std::thread{&SourceStateFetcher::work, this};
  const std::lock_guard lock{mutex_};
  request_ = request;
  changed_.notify_one();
}

std::optional<core::SourceState> SourceStateFetcher::poll() {
  if (!has_reply_) return std::nullopt;
  has_reply_ = false;
  const std::lock_guard lock{mutex_};
  return std::exchange(reply_, std::nullopt);
}

void SourceStateFetcher::work() {
  for (std::unique_lock lock{mutex_};;) {
    changed_.wait(lock, [this] { return closing_ || request_; });
    if (closing_ || !request_) return;
    const core::DescribeSource request = *request_;
    request_.reset();
    lock.unlock();
    core::SourceState source_state;
    try {
      source_state = fetch(request);
    } catch (const std::exception& error) {
      log::warn("{}: {}", route_.name, error.what());
    }
    lock.lock();
    reply_ = std::move(source_state);
    has_reply_ = true;
    (*wake_)();
  }
}

core::SourceState SourceStateFetcher::fetch(core::DescribeSource request) {
  core::SourceState source_state{count_partitions(request.urgent ? query_client() : *consumer_, route_.from)};
  if (source_state.partitions == request.expected_count) {
    if (!request.urgent) query_client_.reset();
    last_count_ = source_state.partitions;
    return source_state;
  }
  if (closing_) return {};
  for (const auto& [partition, end] :
       read_end_offsets(query_client(), *all_partitions(route_.from, source_state.partitions)))
    source_state.ends.push_back(end);
  if (closing_) return {};
  const PartitionList all = all_partitions(route_.from, source_state.partitions);
  for (auto& commit : read_commits(query_client(), *all))
    source_state.checkpoints.push_back(commit.value_or(Checkpoint{}));
  if (std::exchange(last_count_, source_state.partitions) != source_state.partitions &&
      request.expected_count != 0) {
    refresh_subscription(*consumer_);
    expansion_seen_ = true;
  }
  return source_state;
}

rd_kafka_t& SourceStateFetcher::query_client() {
  // The end offset must follow the last acknowledged record, even if a transaction is open before that
  // record.
  if (!query_client_)
    query_client_ =
        make_client(RD_KAFKA_CONSUMER, offset_query_conf(route_, properties_, "read_uncommitted"));
  discard_events(*query_client_);
  return *query_client_;
}

}  // namespace tarry::kafka
