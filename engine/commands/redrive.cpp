#include "engine/commands/redrive.hpp"

#include <fmt/format.h>

#include <deque>
#include <set>
#include <unordered_set>

#include "engine/base/text.hpp"
#include "engine/commands/dead_letter.hpp"
#include "engine/commands/output.hpp"
#include "engine/commands/pending_schedules.hpp"
#include "engine/commands/record_writer.hpp"
#include "engine/commands/source_placement.hpp"
#include "engine/core/dispatch/rate_limiter.hpp"
#include "engine/kafka/message.hpp"

namespace tarry::commands {
namespace {

using namespace std::chrono_literals;

/// Merges the partitions of a dead-letter topic by time. A key's letters are in several if that topic has
/// grown, or if Spring has written them.
class OldestFirst {
 public:
  explicit OldestFirst(RouteClient& client)
      : client_{&client}, unread_{client.log_ranges(client.route().dead_letter)} {}

  std::optional<std::pair<PartitionId, Record>> next() {
    refill();
    if (read_.empty()) return std::nullopt;
    const auto oldest =
        std::ranges::min_element(read_, {}, [](const auto& each) { return each.second.front().timestamp; });
    std::pair result{oldest->first, std::move(oldest->second.front())};
    oldest->second.pop_front();
    if (oldest->second.empty()) read_.erase(oldest);
    return result;
  }

  [[nodiscard]] bool needs_to_read() const {
    return std::ranges::any_of(unread_, [&](const auto& each) {
      return !read_.contains(each.first) && each.second.begin < each.second.end;
    });
  }

 private:
  void refill() {
    constexpr std::int64_t offsets_at_a_time = 500;
    for (;;) {
      kafka::Ranges wanted;
      for (auto& [id, range] : unread_) {
        if (read_.contains(id) || range.begin == range.end) continue;
        const Offset end = std::min(range.begin + offsets_at_a_time, range.end);
        wanted[id] = {std::exchange(range.begin, end), end};
      }
      if (wanted.empty()) return;
      const auto keep = [&](const rd_kafka_message_t& message) {
        read_[PartitionId{message.partition}].push_back(kafka::to_record(message));
      };
      client_->read(client_->route().dead_letter, wanted, keep, RouteClient::OpenTransaction::is_awaited);
    }
  }

  RouteClient* client_;
  kafka::Ranges unread_;
  std::map<PartitionId, std::deque<Record>> read_;
};

class Redrive {
 public:
  Redrive(RouteClient& client, const config::OperatorRequest& request)
      : client_{&client},
        route_{&client.route()},
        request_{&request},
        since_{request.since_ago ? os::read_clocks().wall - *request.since_ago
                                 : WallTime{request.since.value_or(Timestamp{})}},
        ledger_{topic_named_after(route_->dead_letter, ".redriven")},
        placement_{client},
        rate_{request.rate, 10ms} {}

  void run() {
    if (!client_->exists(route_->dead_letter))
      throw ConfigError{fmt::format("the dead-letter topic {} does not exist", quote(route_->dead_letter))};
    if (!request_->dry_run) {
      client_->require_lasting_topic(ledger_);
      // This ends the transaction of any earlier run, so the ledger is read after it.
      writer_.emplace(*route_, client_->config().kafka, ledger_);
    }
    read_ledger();
    if (route_->schedule == Schedule::etf1) read_pending_ids();
    for (OldestFirst records{*client_}; auto next = records.next();) {
      consider(read_dead_letter(std::move(next->second), next->first, *route_, client_->config()));
      // An open transaction holds up the source's readers, and a read may be slow.
      if (writer_ && records.needs_to_read()) end_transaction(*writer_);
    }
    if (writer_) writer_->finish();
    print_summary();
  }

 private:
  void read_ledger() {
    if (!client_->exists(ledger_)) return;
    const auto note = [&](const rd_kafka_message_t& message) { sent_ids_.emplace(kafka::value_of(message)); };
    client_->read(ledger_, client_->log_ranges(ledger_), note, RouteClient::OpenTransaction::is_awaited);
  }

  void read_pending_ids() {
    const PendingSchedules schedules{*client_};
    for (const auto& [id, index] : schedules.indexes())
      for_each_entry(index, [&](const ScheduleEntry& entry) { pending_ids_.insert(entry.cancel_key); });
  }

  void consider(std::optional<DeadLetter> letter) {
    if (!letter) {
      ++of_others_;
      return;
    }
    const Bytes key = formats::name_of_schedule(route_->schedule, letter->original).key;
    if (letter->written < since_ || (request_->key && !names(*request_->key, key))) return;
    if (sent_ids_.contains(letter->id)) {
      ++sent_before_;
    } else if (!prepare_schedule(*letter)) {
      ++with_pending_id_;
    } else {
      ++sent_;
      sent_ids_.insert(letter->id);
      if (writer_) return send(std::move(*letter), *writer_);
      client_->print(
          fmt::format("would send {}, key {}", letter->id.substr(0, letter->id.find('@')), as_cell(key)));
    }
  }

  /// Makes a schedule due at once, and keeps it from replacing another. Returns false if that cannot be done.
  bool prepare_schedule(DeadLetter& letter) {
    Record& record = letter.original;
    const Schedule format = route_->schedule;
    if (format == Schedule::none) return true;
    const formats::ScheduleRequest request = formats::header_format_of(*route_).read(record);
    if (format == Schedule::etf1)
      return request.cancel_key == no_cancel_key || pending_ids_.insert(request.cancel_key).second;
    // A record that the route could not read, and still cannot, must not be given a due time.
    if (!request.parse_error.empty() && !letter.is_from_spring) return true;
    const auto now = std::chrono::floor<Timestamp::duration>(os::read_clocks().wall);
    record = formats::as_schedule(format, std::move(record), std::nullopt, std::max(request.due, now));
    return true;
  }

  void send(DeadLetter letter, RecordWriter& writer) {
    constexpr Duration longest_transaction = 200ms;
    constexpr std::size_t largest_transaction_bytes = std::size_t{1} << 20U;
    const SteadyTime send_at = std::max(rate_.next_at(), os::read_clocks().steady);
    if (send_at >= transaction_began_ + longest_transaction ||
        transaction_bytes_ >= largest_transaction_bytes)
      end_transaction(writer);
    if (transaction_bytes_ == 0) transaction_began_ = std::max(send_at, os::read_clocks().steady);
    std::this_thread::sleep_until(send_at);
    rate_.on_send(os::read_clocks().steady);
    Record& record = letter.original;
    transaction_bytes_ += memory_footprint(record);
    record.headers.push_back(redrive_mark(*route_));
    const PartitionId partition = placement_.partition_for(record.key, letter.source_partition);
    writer.write(route_->from, partition, std::move(record));
    writer.write(ledger_, PartitionId{0}, {.value = std::move(letter.id)});
  }

  void end_transaction(RecordWriter& writer) {
    writer.finish();
    transaction_bytes_ = 0;
  }

  void print_summary() const {
    std::string text = fmt::format("{}: {} {} dead letters to {}; {} were sent before", as_cell(route_->name),
                                   writer_ ? "sent" : "would send", sent_, route_->from, sent_before_);
    if (of_others_ > 0) text += fmt::format("; {} are not this route's", of_others_);
    if (with_pending_id_ > 0)
      text += fmt::format("; {} are left for now, as each would replace a pending schedule of its id",
                          with_pending_id_);
    client_->print(text);
  }

  RouteClient* client_;
  const Route* route_;
  const config::OperatorRequest* request_;
  WallTime since_;
  std::string ledger_;  ///< The topic that lists the letters that were sent.
  SourcePlacement placement_;
  core::RateLimiter rate_;
  std::optional<RecordWriter> writer_;  ///< Empty in a dry run.
  std::unordered_set<std::string> sent_ids_;
  std::set<CancelKey> pending_ids_;
  SteadyTime transaction_began_{};
  std::size_t transaction_bytes_ = 0;
  std::size_t sent_ = 0;
  std::size_t sent_before_ = 0;
  std::size_t of_others_ = 0;
  std::size_t with_pending_id_ = 0;
};

}  // namespace

void redrive_dead_letters(RouteClient& client, const config::OperatorRequest& request) {
  Redrive{client, request}.run();
}

}  // namespace tarry::commands
