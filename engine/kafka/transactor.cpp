#include "engine/kafka/transactor.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "engine/core/metadata.hpp"
#include "engine/core/probe.hpp"
#include "engine/core/retry.hpp"
#include "engine/kafka/properties.hpp"
#include "engine/kafka/queries.hpp"
#include "engine/os/clocks.hpp"

namespace tarry::kafka {
namespace {

using namespace std::chrono_literals;
using core::Outcome;

// Calls that can be resumed are made in slices, so that a stop is noticed.
constexpr int slice_ms = 500;

core::SteadyTime now() { return os::read_clocks().steady; }
rd_kafka_resp_err_t code_of(const Error& error) { return rd_kafka_error_code(error.get()); }
bool has_failed(const Report& report) { return report.error != RD_KAFKA_RESP_ERR_NO_ERROR; }

}  // namespace

Transactor::Transactor(Route route, Destination destination, Properties properties)
    : route_{std::move(route)},
      destination_{std::move(destination)},
      properties_{std::move(properties)},
      // The other half is for aborting it before the coordinator does.
      patience_{timeouts(properties_).transaction / 2} {}

void Transactor::recall() {
  recalled_ = true;
  alarm_.ring();
}

void Transactor::close() {
  closing_ = true;
  alarm_.ring();
}

void Transactor::prepare() {
  if (ready_ || closing_) return;
  if (!channel_) {
    // A producer can fail as soon as it connects, for want of a permission, and so can every next one.
    std::this_thread::sleep_for(std::exchange(reopen_gap_, std::clamp<Duration>(2 * reopen_gap_, 1ms, 1s)));
    std::vector<std::string> topics{route_.to};
    if (!route_.dead_letter.empty()) topics.push_back(route_.dead_letter);
    channel_ = std::make_unique<Channel>(transactional_conf(route_, transactional_id_, properties_),
                                         destination_, topics, doorbell_);
    await_brokers(*channel_->client(), route_.to);
  }
  const Error error{rd_kafka_init_transactions(channel_->client(), slice_ms)};
  ready_ = !error;
  if (ready_ || rd_kafka_error_is_retriable(error.get()) != 0) return;
  spdlog::error("{}: cannot begin transactions, and will try again: {}", route_.name,
                rd_kafka_error_string(error.get()));
  channel_.reset();
}

Transactor::Verdict Transactor::run(const Transaction& transaction) {
  // A member id is unique, so no two instances fence each other. The group's generation is what fences a
  // zombie.
  if (transactional_id_.empty()) transactional_id_ = route_.group + '.' + transaction.membership.member_id;
  Attempt outcome = attempt(transaction, false);
  if (outcome.reports.size() == 1 && should_go_bare(outcome.reports.front(), route_.name)) {
    outcome = attempt(transaction, true);
  }
  return verdict_on(transaction, outcome);
}

Transactor::Attempt Transactor::attempt(const Transaction& transaction, bool bare) {
  while (!ready_ && !interrupted()) prepare();
  if (interrupted()) return {.error = RD_KAFKA_RESP_ERR__INTR};

  rd_kafka_t* client = channel_->client();
  Attempt attempt{.error = code_of(Error{rd_kafka_begin_transaction(client)})};
  const core::SteadyTime start = now();
  if (attempt.error == RD_KAFKA_RESP_ERR_NO_ERROR) {
    for (const core::Send& send : transaction.sends)
      channel_->send({.send = send, .sent_at = start, .bare = bare});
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
  } else if (commit(transaction.commit)) {
    reopen_gap_ = {};
  } else {
    attempt.error = RD_KAFKA_RESP_ERR__FAIL;
  }
  return attempt;
}

void Transactor::await_reports(Attempt& attempt, core::SteadyTime deadline) {
  for (;; alarm_.sleep(deadline - now())) {
    for (Report& report : channel_->poll()) {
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

void Transactor::abandon(Attempt& attempt) {
  core::count(core::Probe::transaction_aborted);
  spdlog::warn("{}: aborting a transaction: {}", route_.name, rd_kafka_err2str(attempt.error));
  for (const core::SteadyTime deadline = now() + 200ms; !channel_->idle() && now() < deadline;) {
    channel_->withdraw();
    std::ranges::move(channel_->poll(), std::back_inserter(attempt.reports));
    if (!channel_->idle()) alarm_.sleep(5ms);
  }
  // The next producer would do it too, but readers should not have to wait for that.
  if (channel_->idle()) Error{rd_kafka_abort_transaction(channel_->client(), slice_ms)}.reset();
  channel_.reset();
  ready_ = false;
  const auto is_blamed = [](const Report& report) { return outcome_of(report) >= Outcome::suspected; };
  if (std::ranges::any_of(attempt.reports, is_blamed)) reopen_gap_ = {};
}

bool Transactor::commit(const core::Commit& commit) {
  Error error;
  do {
    error.reset(rd_kafka_commit_transaction(channel_->client(), slice_ms));
  } while (error && rd_kafka_error_is_retriable(error.get()) != 0 && !closing_);
  if (!error) return true;

  core::count(core::Probe::commit_in_doubt);
  spdlog::warn("{}: finding out whether a transaction was committed: {}", route_.name,
               rd_kafka_error_string(error.get()));
  channel_.reset();
  ready_ = false;
  while (!closing_) {
    prepare();
    try {
      if (ready_) return was_committed(commit);
    } catch (const QueryError& failure) {
      spdlog::warn("{}: {}", route_.name, failure.what());
      alarm_.sleep(100ms);
    }
  }
  return false;
}

// If another owner has committed since, the answer may be wrong. But the group then refuses all that we do
// next.
bool Transactor::was_committed(const core::Commit& commit) {
  const Client reader = make_client(RD_KAFKA_CONSUMER, observer_conf(route_, properties_, "read_committed"));
  const auto stored = read_commits(*reader, *to_offsets(route_.from, commit));
  return std::ranges::equal(
      commit.checkpoints, stored, [](const auto& sent, const std::optional<core::Checkpoint>& found) {
        return found == core::decode_checkpoint(sent.second.offset, core::encode_metadata(sent.second));
      });
}

Transactor::Verdict Transactor::verdict_on(const Transaction& transaction, const Attempt& attempt) const {
  const bool committed = attempt.error == RD_KAFKA_RESP_ERR_NO_ERROR;
  Verdict verdict{.results = {}, .outcome = commit_outcome(attempt.error)};
  std::map<std::pair<core::PartitionId, core::Offset>, const Report*> reports;
  for (const Report& report : attempt.reports) {
    if (!committed)
      reports[{report.parcel.send.ticket.partition, report.parcel.send.ticket.offset}] = &report;
  }
  const bool counts_attempts = destination_.gives_up && core::has_limit(destination_.retry);
  for (const core::Send& send : transaction.sends) {
    core::Result& result =
        verdict.results.emplace_back(send.ticket, committed ? Outcome::accepted : Outcome::returned);
    if (committed) continue;
    const auto found = reports.find({send.ticket.partition, send.ticket.offset});
    const Report* report = found == reports.end() ? nullptr : found->second;
    if (report != nullptr && !has_failed(*report)) continue;
    if (report != nullptr) result.outcome = outcome_of(*report);
    const bool blamed = report != nullptr && result.outcome != Outcome::returned;
    if (!blamed && attempt.stalled && (send.alone || counts_attempts)) {
      result.outcome = send.alone ? Outcome::failed : Outcome::stalled;
    }
    result.reason = rd_kafka_err2str(blamed ? report->error : attempt.error);
  }
  return verdict;
}

}  // namespace tarry::kafka
