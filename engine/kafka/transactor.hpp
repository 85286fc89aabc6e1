#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "engine/core/actions.hpp"
#include "engine/kafka/channel.hpp"
#include "engine/os/alarm.hpp"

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
class Transactor {
 public:
  struct Verdict {
    std::vector<core::Result> results;
    core::CommitOutcome outcome;
    std::vector<core::Offset> places{};  ///< Of the commit's writes, if it was stored.
  };

  /// Throws ConfigError.
  Transactor(Route route, Destination destination, Properties properties);

  /// Either all of it happens, or none. It may take as long as the brokers are away.
  Verdict run(const Transaction& transaction);
  /// Gets a producer ready for the next one, if that can be done soon.
  void prepare();

  /// These three are for any thread. The first makes `run` give up unless it is committing, until `resume`.
  void recall();
  void resume() { recalled_ = false; }
  /// Makes `run` return soon, and its verdict worthless.
  void close();

  [[nodiscard]] std::int32_t partitions() const { return partitions_; }

 private:
  using Partitions = std::set<core::PartitionId>;

  struct Attempt {
    std::vector<Report> reports{};
    rd_kafka_resp_err_t error = RD_KAFKA_RESP_ERR_NO_ERROR;
    bool stalled = false;
    Partitions stored{};
  };

  [[nodiscard]] bool interrupted() const { return recalled_ || closing_; }
  Attempt attempt(const Transaction& transaction, bool bare);
  [[nodiscard]] std::vector<std::string> topics() const;
  void write(const core::Commit& commit, core::SteadyTime start);
  void await_reports(Attempt& attempt, core::SteadyTime deadline);
  /// Both give the partitions for which it is known to have happened.
  Partitions commit(const core::Commit& commit);
  Partitions stored_as(const core::Commit& commit);
  void abandon(Attempt& attempt);
  [[nodiscard]] Verdict verdict_on(const Transaction& transaction, const Attempt& attempt) const;

  Route route_;
  Destination destination_;
  Properties properties_;
  Duration patience_;
  std::string transactional_id_;
  os::Alarm alarm_;
  Doorbell doorbell_ = [this] { alarm_.ring(); };
  std::unique_ptr<Channel> channel_;
  bool ready_ = false;
  Duration reopen_gap_{};
  std::atomic<bool> recalled_ = false;
  std::atomic<bool> closing_ = false;
  std::atomic<std::int32_t> partitions_ = 0;
};

}  // namespace tarry::kafka
