#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "engine/core/route/actions.hpp"
#include "engine/core/route/events.hpp"
#include "engine/kafka/producer/producer_client.hpp"
#include "engine/os/wake_event.hpp"

namespace tarry::kafka {

/// Records, and the commit that says that they are finished.
struct Transaction {
  std::vector<core::Send> sends;
  core::Commit commit;
  Membership membership;
};

/// Carries out one route's transactions, one at a time, blocking the calling thread.
///
/// After any failure the producer is replaced by one with the same transactional id. That ends what the old
/// one left open and fences whatever it still has on the wire.
class TransactionRunner {
 public:
  struct TransactionResult {
    std::vector<core::SendResult> results;
    core::CommitOutcome outcome;
    std::vector<Offset> store_offsets{};  ///< Of the commit's writes, if it was stored.
  };

  /// Throws ConfigError.
  TransactionRunner(Route route, Destination destination, Properties properties);

  /// Either all of it happens, or none. It may take as long as the brokers are away.
  TransactionResult run(const Transaction& transaction);
  /// Gets a producer ready for the next one, if that can be done soon.
  void prepare();

  /// These three are for any thread. The first makes `run` give up unless it is committing, until `resume`.
  void cancel_sends();
  void resume() { sends_cancelled_ = false; }
  /// Makes `run` return soon, and its verdict worthless.
  void close();

  [[nodiscard]] std::int32_t partitions() const { return partitions_; }

 private:
  using Partitions = std::set<PartitionId>;

  struct Attempt {
    std::vector<DeliveryReport> reports{};
    rd_kafka_resp_err_t error = RD_KAFKA_RESP_ERR_NO_ERROR;
    bool stalled = false;
    Partitions stored{};
  };

  [[nodiscard]] bool interrupted() const { return sends_cancelled_ || closing_; }
  Attempt attempt(const Transaction& transaction, bool bare);
  [[nodiscard]] std::vector<std::string> topics() const;
  void write(const core::Commit& commit, SteadyTime start);
  void await_reports(Attempt& attempt, SteadyTime deadline);
  /// Both give the partitions for which it is known to have happened.
  Partitions commit(const core::Commit& commit);
  Partitions stored_as(const core::Commit& commit);
  void abandon(Attempt& attempt);
  [[nodiscard]] TransactionResult verdict_on(const Transaction& transaction, const Attempt& attempt) const;

  Route route_;
  Destination destination_;
  Properties properties_;
  Duration patience_;
  std::string transactional_id_;
  os::WakeEvent wake_event_;
  WakeFn wake_ = [this] { wake_event_.signal(); };
  std::unique_ptr<ProducerClient> channel_;
  bool ready_ = false;
  Duration reopen_gap_{};
  std::atomic<bool> sends_cancelled_ = false;
  std::atomic<bool> closing_ = false;
  std::atomic<std::int32_t> partitions_ = 0;
};

}  // namespace tarry::kafka
