#include "engine/kafka/producer/transaction_runner.hpp"

#include <algorithm>
#include <ranges>
#include <thread>
#include <utility>

#include "engine/base/probe.hpp"
#include "engine/core/dispatch/retry.hpp"
#include "engine/formats/commit_metadata.hpp"
#include "engine/formats/store_record.hpp"
#include "engine/kafka/offset_commit.hpp"
#include "engine/kafka/properties.hpp"
#include "engine/kafka/queries.hpp"
#include "engine/os/clocks.hpp"
#include "engine/os/log.hpp"

namespace tarry::kafka {
namespace {

using namespace std::chrono_literals;
using core::SendOutcome;

// Calls that can be resumed get a short timeout and are repeated, so that a stop is noticed.
constexpr int call_timeout_ms = 500;
// librdkafka sends no event when it retries a request.
constexpr Duration retry_check_interval = 10ms;
// The bounds of the wait for a transaction's markers. See `await_markers`.
constexpr Duration shortest_marker_wait = 20ms;
constexpr Duration longest_marker_wait = 250ms;
// A stalled transaction costs a new producer, with new connections. So once nothing gets through, stalls are
// spaced out. Until then they are not, because healthy records wait for each.
constexpr int stalls_in_an_outage = 32;
constexpr Duration producer_interval_in_an_outage = 250ms;
// An abort pauses the producer's partitions. librdkafka keeps a note of each pause for as long as the
// producer lives, and walks through them all at the next.
constexpr int max_aborts_by_a_producer = 256;

SteadyTime now() { return os::read_clocks().steady; }
rd_kafka_resp_err_t code_of(const Error& error) { return rd_kafka_error_code(error.get()); }

const char* describe(rd_kafka_resp_err_t error) {
  return error == RD_KAFKA_RESP_ERR__RETRY ? "its requests keep getting a retriable error, or no answer"
                                           : rd_kafka_err2str(error);
}

/// Empty if the transaction has no sends.
std::optional<core::SendKind> kind_of(const Transaction& transaction) {
  return transaction.sends.empty() ? std::nullopt : std::optional{core::kind_of(transaction.sends.front())};
}

// librdkafka purges its queue when a broker finds a gap in the sequence numbers.
bool is_sequence_error(rd_kafka_resp_err_t error) {
  return error == RD_KAFKA_RESP_ERR__PURGE_QUEUE || error == RD_KAFKA_RESP_ERR__STATE ||
         error == RD_KAFKA_RESP_ERR_OUT_OF_ORDER_SEQUENCE_NUMBER;
}

std::set<PartitionId> partitions_of(const core::Commit& commit) {
  const auto all = commit.checkpoints | std::views::keys;
  return {all.begin(), all.end()};
}

}  // namespace

TransactionRunner::TransactionRunner(Route route, Destination destination, Properties properties)
    : route_{std::move(route)},
      destination_{std::move(destination)},
      properties_{std::move(properties)},
      // The other half of the timeout is for aborting the transaction before the coordinator does.
      send_timeout_{timeouts(properties_).transaction / 2},
      deferrals_{timeouts(properties_).request} {}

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
  if (!producer_) {
    // Back off, because every new producer may fail at once, for example for lack of a permission.
    std::this_thread::sleep_for(
        std::exchange(reopen_backoff_, std::clamp<Duration>(2 * reopen_backoff_, 1ms, 1s)));
    opened_at_ = now();
    Conf conf = transactional_conf(route_, transactional_id_, properties_);
    if (compresses_) conf = compressing(std::move(conf));
    answers_.attach(*conf);
    brokers_.attach(*conf);
    producer_ = std::make_unique<ProducerClient>(std::move(conf), destination_, topics(), deferrals_, wake_);
    await_brokers(*producer_->client(), topics().front());
  }
  const Error error{rd_kafka_init_transactions(producer_->client(), call_timeout_ms)};
  ready_ = !error;
  if (ready_ || rd_kafka_error_is_retriable(error.get()) != 0) return;
  log::error("{}: cannot begin transactions, and will try again: {}", route_.name,
             rd_kafka_error_string(error.get()));
  producer_.reset();
}

void TransactionRunner::discard_producer() {
  producer_.reset();
  ready_ = false;
  aborts_ = 0;
  may_have_sequence_gap_ = false;
}

std::vector<std::string> TransactionRunner::topics() const {
  if (route_.guarantee != Guarantee::exactly_once) return {route_.store};
  std::vector<std::string> all = topics_of(destination_);
  for (const std::string& topic : {route_.store, route_.dead_letter}) {
    if (!topic.empty()) all.push_back(topic);
  }
  return all;
}

TransactionResult TransactionRunner::run(const Transaction& transaction) {
  // A member id is unique, so no two instances fence each other. A zombie is fenced by the group's generation
  // instead.
  if (transactional_id_.empty()) transactional_id_ = route_.group + '.' + transaction.membership.member_id;
  // Ordinary sends would most likely run into the gap. Any other transaction finds out by trying.
  if (may_have_sequence_gap_ && kind_of(transaction) == core::SendKind::ordinary) {
    discard_producer();
    compresses_ = false;  // It did not help the last record.
  }
  if (must_replace_producer_.exchange(false) || brokers_.has_lost_a_broker()) discard_producer();
  const bool risks_gap = may_have_sequence_gap_;
  Attempt outcome = try_transaction(transaction, false);
  if (risks_gap && is_sequence_error(outcome.error)) outcome = try_transaction(transaction, false);
  if (std::ranges::any_of(outcome.reports, is_too_large_alone) && !std::exchange(compresses_, true)) {
    discard_producer();
    outcome = try_transaction(transaction, false);
  }
  if (std::ranges::any_of(outcome.reports, [this](const DeliveryReport& report) {
        return should_resend_without_headers(report, route_.name);
      })) {
    outcome = try_transaction(transaction, true);
  }
  return make_result(transaction, outcome);
}

TransactionRunner::Attempt TransactionRunner::try_transaction(const Transaction& transaction,
                                                              bool omit_headers) {
  // After a long wait for a producer, some of the commit's partitions may have a new owner.
  const SteadyTime stale_at = std::min(now() + drain_heartbeat_timeout, transaction.commit.write_by);
  while (!ready_ && !interrupted()) prepare();
  if (interrupted() || now() >= stale_at) return {.error = RD_KAFKA_RESP_ERR__INTR};

  if (transaction.sends.empty() && transaction.commit.writes.empty()) await_markers();
  rd_kafka_t* client = producer_->client();
  Attempt attempt{.error = code_of(Error{rd_kafka_begin_transaction(client)})};
  const SteadyTime start = now();
  if (attempt.error == RD_KAFKA_RESP_ERR_NO_ERROR) {
    for (const core::Send& send : transaction.sends)
      producer_->send({.send = send, .sent_at = start, .omit_headers = omit_headers});
    send_store_writes(transaction.commit, start);
    await_reports(attempt, start, kind_of(transaction));
    attempt.headroom = headroom_of(attempt, now() - start);
    partitions_ = std::max(partitions_.load(), producer_->partitions());
  }
  if (attempt.error == RD_KAFKA_RESP_ERR_NO_ERROR && now() > transaction.commit.write_by)
    attempt.error = RD_KAFKA_RESP_ERR__OUTDATED;
  if (attempt.error == RD_KAFKA_RESP_ERR_NO_ERROR) {
    attempt.error = send_offsets(transaction);
    // The offsets wait out the throttle that the records have earned, which can end the transaction too.
    if (const Duration elapsed = now() - start; elapsed > send_timeout_)
      attempt.headroom = std::chrono::duration<double>{send_timeout_} / elapsed;
  }
  if (attempt.error != RD_KAFKA_RESP_ERR_NO_ERROR) {
    abort_transaction(attempt);
    return attempt;
  }
  const SteadyTime commit_start = now();
  attempt.committed = commit_transaction(transaction.commit);
  markers_written_by_ = now() + std::min(std::clamp<Duration>(2 * (now() - commit_start),
                                                              shortest_marker_wait, longest_marker_wait),
                                         route_.retry.backoff);
  if (attempt.committed.size() == transaction.commit.checkpoints.size()) {
    reopen_backoff_ = {};
    if (!transaction.sends.empty()) stalls_since_delivery_ = 0;
  } else {
    attempt.error = RD_KAFKA_RESP_ERR__FAIL;
  }
  return attempt;
}

// The coordinator refuses a new transaction until it has written the markers of the last. librdkafka asks
// again at once for a transaction with records. For one with only offsets, it waits the route's whole
// backoff.
void TransactionRunner::await_markers() {
  while (now() < markers_written_by_ && !interrupted()) wake_event_.sleep(markers_written_by_ - now());
}

// The offset in each SendId is the write's index in the commit. `make_result` uses it to match the reports.
void TransactionRunner::send_store_writes(const core::Commit& commit, SteadyTime start) {
  for (std::int64_t index = 0; const StoreWrite& write : commit.writes) {
    core::Send send{.id = {.offset = {index++}},
                    .record = pack(formats::encode_store_record(write)),
                    .partition_count = write.store_partition + 1,
                    .topic = route_.store};
    producer_->send({.send = std::move(send), .sent_at = start, .store_partition = write.store_partition});
  }
}

rd_kafka_resp_err_t TransactionRunner::send_offsets(const Transaction& transaction) {
  rd_kafka_t* client = producer_->client();
  const auto limit = static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(send_timeout_).count());
  for (const PartitionList& offsets : to_offset_lists(route_.from, transaction.commit)) {
    const rd_kafka_resp_err_t error = brokers_.call_coordinator(*producer_, [&] {
      return code_of(Error{rd_kafka_send_offsets_to_transaction(
          client, offsets.get(), transaction.membership.metadata.get(), limit)});
    });
    if (error != RD_KAFKA_RESP_ERR_NO_ERROR) return error;
  }
  return RD_KAFKA_RESP_ERR_NO_ERROR;
}

void TransactionRunner::await_reports(Attempt& attempt, SteadyTime start,
                                      std::optional<core::SendKind> kind) {
  const SteadyTime deadline = start + send_timeout_;
  const Duration longest_sleep = kind ? retry_check_interval : send_timeout_;
  LastReport last{start, answers_.ended_produce_requests()};
  for (;; wake_event_.sleep(std::min<Duration>(deadline - now(), longest_sleep))) {
    const std::span<DeliveryReport> reports = producer_->poll();
    if (!reports.empty()) last = {now(), answers_.ended_produce_requests()};
    for (DeliveryReport& report : reports) {
      if (attempt.error == RD_KAFKA_RESP_ERR_NO_ERROR) attempt.error = report.error;
      attempt.reports.push_back(std::move(report));
    }
    if (producer_->idle() || attempt.error != RD_KAFKA_RESP_ERR_NO_ERROR) return;
    if (kind && keeps_failing(attempt, *kind, last)) {
      attempt.stalled = true;
      attempt.error = RD_KAFKA_RESP_ERR__RETRY;
      return;
    }
    if (now() >= deadline) {
      attempt.stalled = last.at < deadline - (send_timeout_ / 2);
      attempt.error = RD_KAFKA_RESP_ERR__TIMED_OUT;
      return;
    }
    if (interrupted() || !producer_->fatal_error().empty()) {
      attempt.error = RD_KAFKA_RESP_ERR__INTR;
      return;
    }
    producer_->flush(ProducerClient::Flush::always, now());
  }
}

// The whole route waits for the transaction, so librdkafka may not retry its sends until the timeout.
bool TransactionRunner::keeps_failing(const Attempt& attempt, core::SendKind kind,
                                      const LastReport& last) const {
  // One request that ended with no report is no proof, because the report may be on its way.
  if (answers_.ended_produce_requests() < last.ended_requests + 2) return false;
  if (kind == core::SendKind::isolated) {
    const auto is_store_write = [](const DeliveryReport& report) {
      return report.producer_record.store_partition.has_value();
    };
    return producer_->unreported() == 1 && std::ranges::all_of(attempt.reports, is_store_write);
  }
  // Isolated sends follow, and use up attempts. So under a retry limit, a brief failure gets longer to pass.
  const bool counts_attempts = destination_.gives_up && core::has_limit(destination_.retry);
  return now() >= last.at + (counts_attempts ? 1000ms : 500ms);
}

double TransactionRunner::headroom_of(const Attempt& attempt, Duration elapsed) const {
  if (!attempt.stalled && attempt.error != RD_KAFKA_RESP_ERR__TIMED_OUT) {
    return std::max(std::chrono::duration<double>{send_timeout_} / std::max<Duration>(elapsed, 1ms), 1.0);
  }
  const auto acknowledged = static_cast<double>(attempt.reports.size());
  return acknowledged / std::max(acknowledged + static_cast<double>(producer_->unreported()), 1.0);
}

void TransactionRunner::abort_transaction(Attempt& attempt) {
  count_probe(Probe::transaction_aborted);
  log::warn("{}: aborting a transaction: {}", route_.name, describe(attempt.error));
  for (const SteadyTime deadline = now() + 200ms; !producer_->idle() && now() < deadline;) {
    producer_->purge();
    std::ranges::move(producer_->poll(), std::back_inserter(attempt.reports));
    if (!producer_->idle()) wake_event_.sleep(5ms);
  }
  // The next producer would abort the transaction too, but consumers should not have to wait for that.
  const bool aborted =
      producer_->idle() && !Error{rd_kafka_abort_transaction(producer_->client(), call_timeout_ms)};
  const bool shrunk = shrink_batch_size(attempt.reports, properties_);
  // A refusal leaves nothing in doubt, and a burst of them should not cost a producer each.
  if (aborted && !shrunk && ++aborts_ < max_aborts_by_a_producer &&
      std::ranges::any_of(attempt.reports, blames_a_record)) {
    producer_->restart();
    may_have_sequence_gap_ = true;
  } else {
    discard_producer();
  }
  const auto write = std::ranges::find_if(attempt.reports, [](const DeliveryReport& report) {
    return report.producer_record.store_partition && outcome_of(report) >= SendOutcome::batch_failed;
  });
  if (write != attempt.reports.end()) {
    log::error("{}: its store {} refuses the batch with {}: {}", route_.name, route_.store,
               write->producer_record.send.record->key().value_or(""), rd_kafka_err2str(write->error));
  }
  const auto is_blamed = [](const DeliveryReport& report) {
    return outcome_of(report) >= SendOutcome::batch_failed;
  };
  if (attempt.stalled || std::ranges::any_of(attempt.reports, is_blamed)) reopen_backoff_ = {};
  if (attempt.stalled && ++stalls_since_delivery_ > stalls_in_an_outage)
    reopen_backoff_ = std::max<Duration>(opened_at_ + producer_interval_in_an_outage - now(), 0s);
}

TransactionRunner::Partitions TransactionRunner::commit_transaction(const core::Commit& commit) {
  // librdkafka would repeat the commit for ever while its answers are lost. The offsets show the outcome too.
  const std::uint64_t earlier_unanswered = answers_.unanswered_commits();
  const std::uint64_t too_many_unanswered = earlier_unanswered + 2;
  Error error;
  do {
    error.reset(rd_kafka_commit_transaction(producer_->client(), call_timeout_ms));
  } while (error && rd_kafka_error_is_retriable(error.get()) != 0 && !closing_ &&
           answers_.unanswered_commits() < too_many_unanswered);
  if (!error) {
    // The first request may yet arrive, and would commit half of a later transaction. A new epoch fences it.
    if (answers_.unanswered_commits() != earlier_unanswered) discard_producer();
    return partitions_of(commit);
  }

  count_probe(Probe::commit_in_doubt);
  log::warn("{}: finding out whether a transaction was committed: {}", route_.name,
            rd_kafka_error_string(error.get()));
  discard_producer();
  while (!closing_) {
    prepare();
    try {
      if (ready_) return read_back_commit(commit);
    } catch (const QueryError& failure) {
      log::warn("{}: {}", route_.name, failure.what());
      wake_event_.sleep(100ms);
    }
  }
  return {};
}

// Finds out whether a commit happened by comparing it with the group's checkpoints. The answer is reliable
// for each partition that this instance still owns. For one that has moved to another owner, it may be wrong.
TransactionRunner::Partitions TransactionRunner::read_back_commit(const core::Commit& commit) {
  const Client reader =
      make_client(RD_KAFKA_CONSUMER, offset_query_conf(route_, properties_, "read_committed"));
  const Partitions partitions = partitions_of(commit);
  const auto stored =
      read_commits(*reader, *list_of(route_.from, std::vector(partitions.begin(), partitions.end())));
  Partitions matching;
  for (std::size_t index = 0; const auto& [id, sent] : commit.checkpoints) {
    if (stored.at(index++) ==
        formats::decode_checkpoint(sent.offset, formats::encode_metadata(sent, commit.metadata_limit)))
      matching.insert(id);
  }
  // On a schedule route each commit has a unique serial number, so one match proves the whole transaction.
  if (!matching.empty() && !route_.store.empty()) return partitions_of(commit);
  return matching;
}

TransactionResult TransactionRunner::make_result(const Transaction& transaction,
                                                 const Attempt& attempt) const {
  std::map<std::pair<PartitionId, Offset>, const DeliveryReport*> reports;
  TransactionResult result{{},
                           commit_outcome(attempt.error),
                           std::vector<Offset>(transaction.commit.writes.size()),
                           attempt.headroom};
  // The consumer is not expelled: the group has only begun a new generation, and a revocation still needs
  // this commit.
  if (attempt.error == RD_KAFKA_RESP_ERR_ILLEGAL_GENERATION && route_.guarantee != Guarantee::exactly_once)
    result.outcome = core::CommitOutcome::failed;
  for (const DeliveryReport& report : attempt.reports) {
    const SendId& send_id = report.producer_record.send.id;
    if (report.producer_record.store_partition) {
      result.store_offsets.at(static_cast<std::size_t>(send_id.offset.value)) = report.metadata.offset;
    } else if (attempt.error != RD_KAFKA_RESP_ERR_NO_ERROR) {
      reports[{send_id.partition, send_id.offset}] = &report;
    }
  }
  const auto result_of = [&](const core::Send& send) -> core::SendResult {
    if (attempt.committed.contains(send.id.partition)) return {send.id, SendOutcome::accepted};
    const auto found = reports.find({send.id.partition, send.id.offset});
    const SendOutcome outcome = found == reports.end() ? SendOutcome::requeued : outcome_of(*found->second);
    if (outcome >= SendOutcome::batch_failed)
      return {send.id, outcome, rd_kafka_err2str(found->second->error)};
    if (outcome == SendOutcome::accepted || !attempt.stalled) return {send.id, SendOutcome::requeued};
    if (!send.isolated) return {send.id, SendOutcome::stalled};
    const bool was_told_to_wait = deferrals_.explain_silence_at(now());
    return {send.id, was_told_to_wait ? SendOutcome::deferred : SendOutcome::failed, describe(attempt.error)};
  };

  std::ranges::transform(transaction.sends, std::back_inserter(result.results), result_of);
  return result;
}

}  // namespace tarry::kafka
