#include "engine/kafka/surveyor.hpp"

#include <utility>

#include "engine/kafka/properties.hpp"
#include "engine/kafka/queries.hpp"
#include "engine/os/log.hpp"

namespace tarry::kafka {

Surveyor::Surveyor(Route route, Properties properties, rd_kafka_t& consumer, const Doorbell& doorbell)
    : route_{std::move(route)},
      properties_{std::move(properties)},
      consumer_{&consumer},
      doorbell_{&doorbell} {}

Surveyor::~Surveyor() {
  {
    const std::lock_guard lock{mutex_};
    closing_ = true;
  }
  changed_.notify_one();
  if (thread_.joinable()) thread_.join();
}

void Surveyor::start(core::Survey survey) {
  if (!thread_.joinable()) thread_ = std::thread{&Surveyor::work, this};
  const std::lock_guard lock{mutex_};
  request_ = survey;
  changed_.notify_one();
}

std::optional<core::Census> Surveyor::poll() {
  if (!answered_) return std::nullopt;
  answered_ = false;
  const std::lock_guard lock{mutex_};
  return std::exchange(answer_, std::nullopt);
}

void Surveyor::work() {
  for (std::unique_lock lock{mutex_};;) {
    changed_.wait(lock, [this] { return closing_ || request_; });
    if (closing_ || !request_) return;
    const core::Survey survey = *request_;
    request_.reset();
    lock.unlock();
    core::Census census;
    try {
      census = carry_out(survey);
    } catch (const std::exception& error) {
      log::warn("{}: {}", route_.name, error.what());
    }
    lock.lock();
    answer_ = std::move(census);
    answered_ = true;
    (*doorbell_)();
  }
}

core::Census Surveyor::carry_out(core::Survey survey) {
  core::Census census{count_partitions(survey.urgent ? own_client() : *consumer_, route_.from)};
  if (census.partitions == survey.settled) {
    if (!survey.urgent) own_client_.reset();
    last_count_ = census.partitions;
    return census;
  }
  if (closing_) return {};
  for (const auto& [partition, end] :
       read_ends(own_client(), *all_partitions(route_.from, census.partitions)))
    census.ends.push_back(end);
  if (closing_) return {};
  const PartitionList all = all_partitions(route_.from, census.partitions);
  for (auto& commit : read_commits(own_client(), *all))
    census.commits.push_back(commit.value_or(core::Checkpoint{}));
  if (std::exchange(last_count_, census.partitions) != census.partitions && survey.settled != 0) {
    refresh_subscription(*consumer_);
    news_ = true;
  }
  return census;
}

rd_kafka_t& Surveyor::own_client() {
  // A partition ends at its last acknowledged record, whatever transaction is open before that.
  if (!own_client_)
    own_client_ = make_client(RD_KAFKA_CONSUMER, observer_conf(route_, properties_, "read_uncommitted"));
  discard_events(*own_client_);
  return *own_client_;
}

}  // namespace tarry::kafka
