#include "engine/kafka/producer/transaction_runner.hpp"

#include <algorithm>
#include <ranges>
#include <thread>
#include <utility>

#include "engine/base/probe.hpp"
#include "engine/core/dispatch/retry.hpp"
#include "engine/formats/commit_metadata.hpp"
#include "engine/formats/store_record.hpp"
#include "engine/kafka/properties.hpp"
#include "engine/kafka/queries.hpp"
#include "engine/os/clocks.hpp"
#include "engine/os/log.hpp"

namespace tarry::kafka {
namespace {

using namespace std::chrono_literals;
using core::SendOutcome;

// Calls that can be resumed are made in slices, so that a stop is noticed.
constexpr int slice_ms = 500;

SteadyTime now() { return os::read_clocks().steady; }
rd_kafka_resp_err_t code_of(const Error& error) { return rd_kafka_error_code(error.get()); }

std::set<PartitionId> partitions_of(const core::Commit& commit) {
  const auto all = commit.checkpoints | std::views::keys;
  return {all.begin(), all.end()};
}

}  // namespace

TransactionRunner::TransactionRunner(Route route, Destination destination, Properties properties)
    : route_{std::move(route)},
      destination_{std::move(destination)},
      properties_{std::move(properties)},
      // The other half is for aborting it before the coordinator does.
      patience_{timeouts(properties_).transaction / 2} {}

void TransactionRunner::cancel_sends() {
  sends_cancelled_ = true;
  wake_event_.signal();
}

void TransactionRunner::close() {
  closing_ = true;
  wake_event_.signal();
}

void TransactionRunner::prepare() {
  if (ready_ || closing_) return;
  if (!channel_) {
    // A producer can fail as soon as it connects, for want of a permission, and so can every next one.
    std::this_thread::sleep_for(std::exchange(reopen_gap_, std::clamp<Duration>(2 * reopen_gap_, 1ms, 1s)));
    channel_ = std::make_unique<ProducerClient>(transactional_conf(route_, transactional_id_, properties_),
                                                destination_, topics(), wake_);
    await_brokers(*channel_->client(), topics().front());
  }
  const Error error{rd_kafka_init_transactions(channel_->client(), slice_ms)};
  ready_ = !error;
  if (ready_ || rd_kafka_error_is_retriable(error.get()) != 0) return;
  log::error("{}: cannot begin transactions, and will try again: {}", route_.name,
             rd_kafka_error_string(error.get()));
  channel_.reset();
}

std::vector<std::string> TransactionRunner::topics() const {
  if (route_.guarantee != Guarantee::exactly_once) return {route_.store};
  std::vector<std::string> all = topics_of(destination_);
  for (const std::string& topic : {route_.store, route_.dead_letter}) {
    if (!topic.empty()) all.push_back(topic);
  }
  return all;
}

TransactionRunner::TransactionResult TransactionRunner::run(const Transaction& transaction) {
  // A member id is unique, so no two instances fence each other. The group's generation is what fences a
  // zombie.
  if (transactional_id_.empty()) transactional_id_ = route_.group + '.' + transaction.membership.member_id;
  Attempt outcome = attempt(transaction, false);
  if (std::ranges::any_of(outcome.reports, [this](const DeliveryReport& report) {
        return should_go_bare(report, route_.name);
      })) {
    outcome = attempt(transaction, true);
  }
  return verdict_on(transaction, outcome);
}

TransactionRunner::Attempt TransactionRunner::attempt(const Transaction& transaction, bool bare) {
  while (!ready_ && !interrupted()) prepare();
  if (interrupted()) return {.error = RD_KAFKA_RESP_ERR__INTR};

  rd_kafka_t* client = channel_->client();
  Attempt attempt{.error = code_of(Error{rd_kafka_begin_transaction(client)})};
  const SteadyTime start = now();
  if (attempt.error == RD_KAFKA_RESP_ERR_NO_ERROR) {
    for (const core::Send& send : transaction.sends)
      channel_->send({.send = send, .sent_at = start, .bare = bare});
    write(transaction.commit, start);
    await_reports(attempt, start + patience_);
    partitions_ = std::max(partitions_.load(), channel_->partitions());
  }
  if (attempt.error == RD_KAFKA_RESP_ERR_NO_ERROR) {
    const PartitionList offsets = to_offsets(route_.from, transaction.commit);
    const auto limit = std::chrono::ceil<std::chrono::milliseconds>(patience_).count();
    attempt.error = code_of(Error{rd_kafka_send_offsets_to_transaction(
        client, offsets.get(), transaction.membership.metadata.get(), static_cast<int>(limit))});
  }
  if (attempt.error != RD_KAFKA_RESP_ERR_NO_ERROR) {
    abandon(attempt);
    return attempt;
  }
  attempt.stored = commit(transaction.commit);
  if (attempt.stored.size() == transaction.commit.checkpoints.size()) {
    reopen_gap_ = {};
  } else {
    attempt.error = RD_KAFKA_RESP_ERR__FAIL;
  }
  return attempt;
}

// The offset in a write's ticket is its index.
void TransactionRunner::write(const core::Commit& commit, SteadyTime start) {
  for (std::int64_t index = 0; const StoreWrite& write : commit.writes) {
    core::Send send{.id = {.offset = {index++}},
                    .record = std::make_shared<const Record>(formats::encode(write)),
                    .partition_count = write.store_partition + 1,
                    .topic = route_.store};
    channel_->send({.send = std::move(send), .sent_at = start, .store_partition = write.store_partition});
  }
}

void TransactionRunner::await_reports(Attempt& attempt, SteadyTime deadline) {
  for (;; wake_event_.sleep(deadline - now())) {
    for (DeliveryReport& report : channel_->poll()) {
      if (attempt.error == RD_KAFKA_RESP_ERR_NO_ERROR) attempt.error = report.error;
      attempt.reports.push_back(std::move(report));
    }
    if (channel_->idle() || attempt.error != RD_KAFKA_RESP_ERR_NO_ERROR) return;
    attempt.stalled = now() >= deadline;
    if (attempt.stalled || interrupted() || !channel_->fatal_error().empty()) {
      attempt.error = attempt.stalled ? RD_KAFKA_RESP_ERR__TIMED_OUT : RD_KAFKA_RESP_ERR__INTR;
      return;
    }
  }
}

void TransactionRunner::abandon(Attempt& attempt) {
  count_probe(Probe::transaction_aborted);
  log::warn("{}: aborting a transaction: {}", route_.name, rd_kafka_err2str(attempt.error));
  for (const SteadyTime deadline = now() + 200ms; !channel_->idle() && now() < deadline;) {
    channel_->withdraw();
    std::ranges::move(channel_->poll(), std::back_inserter(attempt.reports));
    if (!channel_->idle()) wake_event_.sleep(5ms);
  }
  // The next producer would do it too, but readers should not have to wait for that.
  if (channel_->idle()) Error{rd_kafka_abort_transaction(channel_->client(), slice_ms)}.reset();
  channel_.reset();
  ready_ = false;
  fit_batches(attempt.reports, properties_);
  const auto write = std::ranges::find_if(attempt.reports, [](const DeliveryReport& report) {
    return report.producer_record.store_partition && outcome_of(report) >= SendOutcome::batch_failed;
  });
  if (write != attempt.reports.end()) {
    log::error("{}: its store {} refuses the batch with {}: {}", route_.name, route_.store,
               write->producer_record.send.record->key.value_or(""), rd_kafka_err2str(write->error));
  }
  const auto is_blamed = [](const DeliveryReport& report) {
    return outcome_of(report) >= SendOutcome::batch_failed;
  };
  if (std::ranges::any_of(attempt.reports, is_blamed)) reopen_gap_ = {};
}

TransactionRunner::Partitions TransactionRunner::commit(const core::Commit& commit) {
  Error error;
  do {
    error.reset(rd_kafka_commit_transaction(channel_->client(), slice_ms));
  } while (error && rd_kafka_error_is_retriable(error.get()) != 0 && !closing_);
  if (!error) return partitions_of(commit);

  count_probe(Probe::commit_in_doubt);
  log::warn("{}: finding out whether a transaction was committed: {}", route_.name,
            rd_kafka_error_string(error.get()));
  channel_.reset();
  ready_ = false;
  while (!closing_) {
    prepare();
    try {
      if (ready_) return stored_as(commit);
    } catch (const QueryError& failure) {
      log::warn("{}: {}", route_.name, failure.what());
      wake_event_.sleep(100ms);
    }
  }
  return {};
}

// A partition that has gone to another owner meanwhile may say either. Each that is still ours tells the
// truth.
TransactionRunner::Partitions TransactionRunner::stored_as(const core::Commit& commit) {
  const Client reader =
      make_client(RD_KAFKA_CONSUMER, offset_query_conf(route_, properties_, "read_committed"));
  const auto stored = read_commits(*reader, *to_offsets(route_.from, commit));
  Partitions matching;
  for (std::size_t index = 0; const auto& [id, sent] : commit.checkpoints) {
    if (stored.at(index++) == formats::decode_checkpoint(sent.offset, formats::encode_metadata(sent)))
      matching.insert(id);
  }
  // No other commit has the same serial number.
  if (!matching.empty() && !route_.store.empty()) return partitions_of(commit);
  return matching;
}

TransactionRunner::TransactionResult TransactionRunner::verdict_on(const Transaction& transaction,
                                                                   const Attempt& attempt) const {
  const bool counts_attempts = destination_.gives_up && core::has_limit(destination_.retry);
  std::map<std::pair<PartitionId, Offset>, const DeliveryReport*> reports;
  TransactionResult verdict{
      {}, commit_outcome(attempt.error), std::vector<Offset>(transaction.commit.writes.size())};
  // The group has merely begun a new generation meanwhile, and a hand-over still needs this commit.
  if (attempt.error == RD_KAFKA_RESP_ERR_ILLEGAL_GENERATION && route_.guarantee != Guarantee::exactly_once)
    verdict.outcome = core::CommitOutcome::failed;
  for (const DeliveryReport& report : attempt.reports) {
    const SendId& send_id = report.producer_record.send.id;
    if (report.producer_record.store_partition) {
      verdict.store_offsets.at(static_cast<std::size_t>(send_id.offset.value)) = report.metadata.offset;
    } else if (attempt.error != RD_KAFKA_RESP_ERR_NO_ERROR) {
      reports[{send_id.partition, send_id.offset}] = &report;
    }
  }
  const auto result_of = [&](const core::Send& send) -> core::SendResult {
    if (attempt.stored.contains(send.id.partition)) return {send.id, SendOutcome::accepted};
    const auto found = reports.find({send.id.partition, send.id.offset});
    const SendOutcome own = found == reports.end() ? SendOutcome::requeued : outcome_of(*found->second);
    if (own >= SendOutcome::batch_failed) return {send.id, own, rd_kafka_err2str(found->second->error)};
    if (own == SendOutcome::accepted || !attempt.stalled) return {send.id, SendOutcome::requeued};
    if (send.isolated) return {send.id, SendOutcome::failed, rd_kafka_err2str(attempt.error)};
    return {send.id, counts_attempts ? SendOutcome::stalled : SendOutcome::requeued};
  };

  std::ranges::transform(transaction.sends, std::back_inserter(verdict.results), result_of);
  return verdict;
}

}  // namespace tarry::kafka
