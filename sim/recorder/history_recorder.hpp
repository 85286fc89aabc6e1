#pragma once

#include <set>
#include <string>
#include <vector>

#include "props/history/history.hpp"
#include "sim/cluster/broker_observer.hpp"
#include "sim/recorder/route_progress.hpp"
#include "sim/scenario/scenario.hpp"
#include "sim/workload/ordered_appends.hpp"

namespace tarry::sim {

/// Turns what the brokers saw into history. The subject is asked nothing.
///
/// Where one route feeds another, a delivery is also a new record, with an id of its own, for the next.
class HistoryRecorder final : public BrokerObserver {
 public:
  HistoryRecorder(const Scenario& scenario, props::History& history);
  HistoryRecorder(const HistoryRecorder&) = delete;
  HistoryRecorder& operator=(const HistoryRecorder&) = delete;
  ~HistoryRecorder() = default;

  void appended(const ClientInfo& client_info, const Append& append) override;
  void withheld(const ClientInfo& client_info, const Append& append) override;
  void fetched(const ClientInfo& client_info, std::string_view topic, std::int32_t partition,
               std::int64_t begin, std::int64_t end) override;
  void committed(const ClientInfo& client_info, std::string_view group,
                 const protocol::CommittedOffset& offset) override;
  void assigned(const ClientInfo& client_info, std::string_view group,
                const std::vector<std::int32_t>& partitions) override;
  void expelled(const ClientInfo& client_info, std::string_view group) override;

  /// The route's handler or peer has accepted a record. `line` has what only that can know.
  void received(const Route& route, const Record& record, props::Delivered line);

  [[nodiscard]] const OrderedAppends& ordered_appends() const { return ordered_appends_; }
  /// The route for which an instance sends this batch. Null if no route writes to the topic.
  [[nodiscard]] const Route* route_of(const ClientInfo& client_info, const protocol::Produce& produce);

  [[nodiscard]] bool is_settled() const;
  /// The latest time at which a record was written, first dealt with, or falls due.
  [[nodiscard]] Instant last_activity() const { return last_activity_; }
  void report_buffer_peaks() { gauge_.report_peaks(*history_); }

 private:
  struct Book {
    const Route* route;
    RouteProgress account;
  };

  /// One place where a workload's record waits for a route.
  struct SourcePosition {
    Book* book;
    props::RecordId id;
    std::int32_t partition;
    std::int64_t offset;

    [[nodiscard]] std::string source() const;
  };

  struct Attribution {
    Book* book = nullptr;
    const SourcePosition* copy = nullptr;
  };

  Attribution attribute(const ClientInfo& client_info, std::string_view topic, const Record& record);
  void note_delivery(const Attribution& attribution, const Record& record, props::Delivered line,
                     std::string_view topic = {});
  /// False if the batch is not for a store.
  bool note_stored(const Append& append, bool visible);
  void note_releases(Book& book, const protocol::CommittedOffset& commit);
  void note_drops(Book& book, const protocol::CommittedOffset& commit);
  void note_arrival(const ClientInfo& client_info, const Append& append, const Record& record);
  std::vector<SourcePosition>* copies_of(const Record& record);
  Book* book_of_group(std::string_view group);
  Book* book_of_store(std::string_view topic);

  const Scenario* scenario_;
  props::History* history_;
  BufferGauge gauge_;
  std::vector<Book> books_;
  std::vector<std::vector<SourcePosition>> copies_;  ///< By the id that the workload gave.
  OrderedAppends ordered_appends_{*scenario_};
  std::set<props::RecordId> victims_;  ///< Whose cancel or replacement has been appended.
  /// Batches of stores that were noted before readers could see them.
  std::set<std::tuple<std::string, std::int32_t, std::int64_t>> noted_early_;
  std::uint64_t next_id_;
  Instant last_activity_{};
};

}  // namespace tarry::sim
