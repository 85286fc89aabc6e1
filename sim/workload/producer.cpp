#include "sim/workload/producer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <list>
#include <utility>

#include "engine/kafka/client.hpp"
#include "engine/kafka/partitioner.hpp"
#include "engine/kafka/property_rules.hpp"
#include "sim/client/message.hpp"

#include "sim/base/scenario_refused.hpp"

namespace tarry::sim {
namespace {

using namespace std::chrono_literals;

constexpr std::int64_t largest_transaction = 500;

struct Pending {
  Operation operation;
  std::list<Pending>::iterator self{};
};

class Producer {
 public:
  explicit Producer(WorkloadContext& context)
      : context_{&context},
        generator_{context},
        client_{client::make_client(RD_KAFKA_PRODUCER, configure())},
        topic_{rd_kafka_topic_new(client_.get(), context.workload->topic.c_str(), nullptr)},
        reports_{kafka::Queue{rd_kafka_queue_get_main(client_.get())}, doorbell_} {}

  void play_plainly() {
    for (std::int64_t sent = 0; !generator_.is_over();) {
      if (const Duration left = generator_.next_time() - context_->now(); left > 0s) {
        alarm_.sleep(std::min<Duration>(left, 1h));
        take_reports();
        continue;
      }
      if (const client::Error error = send(pending_.emplace_back(Pending{generator_.next()}))) {
        throw ScenarioRefused{
            fmt::format("a workload cannot send its record: {}", rd_kafka_error_string(error.get()))};
      }
      if (++sent % yield_every != 0) continue;
      context_->sleep_until(context_->now());
      take_reports();
    }
  }

  /// Each transaction has the records that are due when it begins.
  void play_in_transactions() {
    persist(rd_kafka_init_transactions);
    while (!generator_.is_over()) {
      context_->sleep_until(generator_.next_time());
      while (std::ssize(pending_) < largest_transaction && generator_.next_time() <= context_->now())
        pending_.push_back({generator_.next()});
      if (context_->random.chance(context_->workload->aborts)) transact(false);
      while (!transact(true)) {
      }
      for (Pending& each : std::exchange(pending_, {})) generator_.acknowledged(std::move(each.operation));
    }
  }

 private:
  [[nodiscard]] bool transactional() const {
    return context_->workload->producer == ProducerKind::transactional;
  }

  client::Conf configure() {
    client::Conf conf = client::make_conf({
        {"client.id", "workload"},
        {"partitioner", "murmur2_random"},
        {"enable.sparse.connections", "false"},
        {"message.max.bytes", "100000000"},
    });
    client::set_properties(*conf, context_->properties);
    client::set_properties(*conf, kafka::required_properties());
    client::set_properties(
        *conf, {{"queue.buffering.max.messages", "10000000"}, {"queue.buffering.max.kbytes", "2147483647"}});
    if (transactional()) {
      const auto id = fmt::format("{}.workload-{}", context_->workload->topic,
                                  static_cast<std::uint64_t>(context_->first_id));
      client::set_properties(*conf, {{"transactional.id", id},
                                     {"transaction.timeout.ms", "900000"},
                                     {"enable.gapless.guarantee", "false"}});
    }
    partitioner_.attach(*conf);
    rd_kafka_conf_set_events(conf.get(), RD_KAFKA_EVENT_DR | RD_KAFKA_EVENT_ERROR);
    return conf;
  }

  client::Error send(Pending& pending) {
    pending.self = std::prev(pending_.end());
    const auto timestamp = std::chrono::floor<std::chrono::milliseconds>(context_->wall_at_start +
                                                                         pending.operation.line.timestamp);
    client::Error error = client::produce(*client_, *topic_, pending.operation.record, timestamp, &pending);
    if (!error) ++unreported_;
    return error;
  }

  void take_reports() {
    while (const auto event = reports_.poll()) {
      if (rd_kafka_event_type(event.get()) != RD_KAFKA_EVENT_DR) continue;
      for (; const rd_kafka_message_t* report = rd_kafka_event_message_next(event.get()); --unreported_) {
        Pending& pending = *static_cast<Pending*>(report->_private);
        pending.operation.line.partition = report->partition;
        pending.operation.line.offset = report->offset;
        if (transactional()) continue;  // Its commit is what counts.
        if (report->err != RD_KAFKA_RESP_ERR_NO_ERROR) {
          throw HarnessError{
              fmt::format("a workload's record was not acknowledged: {}", rd_kafka_err2str(report->err))};
        }
        generator_.acknowledged(std::move(pending.operation));
        pending_.erase(pending.self);
      }
    }
  }

  /// Returns whether it was committed.
  bool transact(bool commit) {
    client::Error{rd_kafka_begin_transaction(client_.get())}
        .reset();  // Whatever went wrong, the sends say too.
    for (Pending& each : pending_) {
      const client::Error error = send(each);
      if (error && rd_kafka_error_code(error.get()) != RD_KAFKA_RESP_ERR__STATE) {
        throw ScenarioRefused{
            fmt::format("a workload cannot send its record: {}", rd_kafka_error_string(error.get()))};
      }
      commit = commit && !error;
    }
    for (take_reports(); unreported_ > 0; take_reports()) alarm_.sleep(1h);
    if (commit && persist(rd_kafka_commit_transaction)) return true;
    persist(rd_kafka_abort_transaction);
    return false;
  }

  /// False if the transaction must be aborted.
  bool persist(rd_kafka_error_t* (*call)(rd_kafka_t*, int)) {
    for (;;) {
      const client::Error error{call(client_.get(), 1000)};
      if (!error || rd_kafka_error_txn_requires_abort(error.get()) != 0) return !error;
      if (rd_kafka_error_is_retriable(error.get()) != 0) continue;
      throw HarnessError{
          fmt::format("a workload's transaction failed: {}", rd_kafka_error_string(error.get()))};
    }
  }

  WorkloadContext* context_;
  Generator generator_;
  std::list<Pending> pending_;
  std::size_t unreported_ = 0;
  os::WakeEvent alarm_;
  WakeFn doorbell_ = [this] { alarm_.signal(); };
  kafka::Partitioner partitioner_{[](std::int32_t partitions, void* pending) {
    props::Produced& line = static_cast<Pending*>(pending)->operation.line;
    line.partitions = partitions;
    return kafka::Partitioner::Choice{partitions, mix_bits(static_cast<std::uint64_t>(line.id))};
  }};
  client::Client client_;
  client::Topic topic_;
  kafka::EventQueue reports_;
};

}  // namespace

void run_with_librdkafka(WorkloadContext context) {
  context.sleep_until(context.workload->start - time_to_connect);
  Producer producer{context};
  if (context.workload->producer == ProducerKind::transactional) {
    producer.play_in_transactions();
  } else {
    producer.play_plainly();
  }
}

}  // namespace tarry::sim
