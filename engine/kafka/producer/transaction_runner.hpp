#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "engine/core/route/actions.hpp"
#include "engine/core/route/events.hpp"
#include "engine/kafka/group_membership.hpp"
#include "engine/kafka/producer/answer_counter.hpp"
#include "engine/kafka/producer/broker_watch.hpp"
#include "engine/kafka/producer/producer_client.hpp"
#include "engine/os/wake_event.hpp"

namespace tarry::kafka {

/// What one Kafka transaction writes: records, and the commit that marks them as finished. The commit
/// includes any writes to the store.
struct Transaction {
  std::vector<core::Send> sends;
  core::Commit commit;
  GroupMembership membership;
};

struct TransactionResult {
  std::vector<core::SendResult> results;  ///< One for each send.
  core::CommitOutcome outcome;
  std::vector<Offset>
      store_offsets{};  ///< If the commit was stored: the offset of each of its writes to the store.
  double headroom = 1;  ///< See core::CommitFinished.
};

/// Runs one route's Kafka transactions, one at a time, and blocks the calling thread while it does.
/// TransactionalSink gives it a thread. Only `cancel_sends`, `resume`, `replace_producer`, `close` and
/// `partitions` may be called from other threads.
///
/// After a refused record, the producer is kept while only isolated sends and dead letters follow. After any
/// other failure, the producer is replaced by one with the same transactional id. That ends the transaction
/// that the old producer left open, and fences its requests in flight.
class TransactionRunner {
 public:
  /// Throws ConfigError.
  TransactionRunner(Route route, Destination destination, Properties properties);

  /// Commits the whole transaction or none of it. It can block for as long as the brokers are unreachable.
  TransactionResult run(const Transaction& transaction);
  /// Makes one brief attempt to initialize a producer, so that the next `run` need not wait for that.
  void prepare();

  /// Makes `run` abort its transaction, unless the commit has begun. This lasts until `resume`.
  void cancel_sends();
  void resume() { sends_cancelled_ = false; }

  /// Like `cancel_sends`, and the next transaction gets a new producer.
  void replace_producer() {
    must_replace_producer_ = true;
    cancel_sends();
  }
  /// Makes `run` return soon, for a shutdown. Its result is then meaningless.
  void close();

  /// The target's partition count, or 0 if it is not yet known.
  [[nodiscard]] std::int32_t partitions() const { return partitions_; }

 private:
  using Partitions = std::set<PartitionId>;

  struct Attempt {
    std::vector<DeliveryReport> reports{};
    rd_kafka_resp_err_t error = RD_KAFKA_RESP_ERR_NO_ERROR;
    /// The acknowledgements stopped coming, or the sends keep failing. A transaction that was merely
    /// too large for `send_timeout_` has not stalled.
    bool stalled = false;
    double headroom = 1;  ///< See core::CommitFinished.
    Partitions committed{};
  };

  /// The moment of a transaction's latest delivery report, or of its start if it has had none.
  struct LastReport {
    SteadyTime at;
    std::uint64_t ended_requests;  ///< See `AnswerCounter::ended_produce_requests`.
  };

  [[nodiscard]] bool interrupted() const { return sends_cancelled_ || closing_; }
  void discard_producer();
  Attempt try_transaction(const Transaction& transaction, bool omit_headers);
  [[nodiscard]] std::vector<std::string> topics() const;
  void await_markers();
  void send_store_writes(const core::Commit& commit, SteadyTime start);
  rd_kafka_resp_err_t send_offsets(const Transaction& transaction);
  void await_reports(Attempt& attempt, SteadyTime start, std::optional<core::SendKind> kind);
  [[nodiscard]] double headroom_of(const Attempt& attempt, Duration elapsed) const;
  [[nodiscard]] bool keeps_failing(const Attempt& attempt, core::SendKind kind, const LastReport& last) const;
  /// These two return the partitions for which the commit is known to have happened.
  Partitions commit_transaction(const core::Commit& commit);
  Partitions read_back_commit(const core::Commit& commit);
  void abort_transaction(Attempt& attempt);
  [[nodiscard]] TransactionResult make_result(const Transaction& transaction, const Attempt& attempt) const;

  Route route_;
  Destination destination_;
  Properties properties_;
  Duration send_timeout_;
  std::string transactional_id_;
  os::WakeEvent wake_event_;
  WakeFn wake_ = [this] { wake_event_.signal(); };
  Deferrals deferrals_;
  AnswerCounter answers_;
  BrokerWatch brokers_;
  std::unique_ptr<ProducerClient> producer_;
  bool ready_ = false;  ///< `producer_` is initialized for transactions.
  /// `producer_` was kept after a refusal. librdkafka does not reuse the refused record's sequence number, so
  /// a broker may refuse the next valid record for that partition.
  bool may_have_sequence_gap_ = false;
  int aborts_ = 0;           ///< By this producer.
  bool compresses_ = false;  ///< Set once a record has been refused as too large.
  Duration reopen_backoff_{};
  SteadyTime opened_at_{};           ///< When the last producer was made.
  SteadyTime markers_written_by_{};  ///< An estimate, for the last transaction.
  std::int64_t stalls_since_delivery_ = 0;
  std::atomic<bool> sends_cancelled_ = false;
  std::atomic<bool> must_replace_producer_ = false;
  std::atomic<bool> closing_ = false;
  std::atomic<std::int32_t> partitions_ = 0;
};

}  // namespace tarry::kafka
