#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "props/history/history.hpp"
#include "sim/base/record.hpp"
#include "sim/scenario/scenario.hpp"

namespace tarry::sim {

/// A workload in one run, simulated or live. Its records get ids from `first_id` on, and a `produced` line
/// each.
struct WorkloadContext {
  const Scenario* scenario;
  const Workload* workload;
  Properties properties;
  props::RecordId first_id;
  Random random;
  Duration wall_at_start;  ///< Since the epoch.
  std::function<Instant()> now;
  std::function<void(Instant)> sleep_until;
  std::function<void(props::Event)> write;
};

/// One message of a workload.
struct Operation {
  Record record;
  props::Produced line;  ///< As much as is known when it is sent.
  bool is_cancel = false;
  std::optional<props::RecordId> victim{};  ///< What it cancels or replaces.
  std::string name{};                       ///< Its schedule's id, if it has one.
  std::optional<Instant> cancel_at{};
};

/// What a workload sends when. A record is cancelled or replaced only once it has been acknowledged.
class Generator {
 public:
  /// The performance must outlive it.
  explicit Generator(WorkloadContext& context);

  /// `never` if nothing is left, unless an acknowledgement brings more.
  [[nodiscard]] Instant next_time() const;
  /// It is sent now.
  Operation next();
  /// Writes its lines. The producer has completed `line`.
  void acknowledged(Operation operation);
  [[nodiscard]] bool is_over() const { return unacknowledged_ == 0 && next_time() == never; }

 private:
  struct Pending {
    props::RecordId id;
    Bytes key;
    std::string name;
    Instant due;
  };

  void schedule(Operation& operation);
  [[nodiscard]] std::string topic_for(const Bytes& key) const;

  WorkloadContext* context_;
  Schedule dialect_;
  std::int64_t index_ = 0;
  std::size_t unacknowledged_ = 0;
  std::multimap<Instant, Pending> cancels_;
  std::map<Bytes, Pending> replaceable_;  ///< The latest of each key.
};

}  // namespace tarry::sim
