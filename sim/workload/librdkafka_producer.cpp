#include <fmt/core.h>

#include <algorithm>
#include <list>
#include <utility>

#include "sim/base/scenario_refused.hpp"
#include "sim/client/event_queue.hpp"
#include "sim/client/message.hpp"
#include "sim/workload/partitioner.hpp"
#include "sim/workload/producer.hpp"

namespace tarry::sim {
namespace {

using namespace std::chrono_literals;

constexpr std::int64_t max_records_per_transaction = 500;

/// An operation that is not yet acknowledged. Its address is the opaque of its librdkafka message.
struct Pending {
  Operation operation;
  std::list<Pending>::iterator self{};
};

const Topic& topic_of(const WorkloadContext& context) {
  return *std::ranges::find(context.scenario->topics, context.workload->topic, &Topic::name);
}

client::Conf make_conf(const WorkloadContext& context) {
  client::Conf conf = client::make_conf({
      {"client.id", "workload"},
      {"partitioner", "murmur2_random"},
      {"enable.sparse.connections", "false"},
      {"message.max.bytes", "100000000"},
  });
  // A batch of several records must fit the topic's limit too.
  constexpr std::size_t default_batch_bytes = 1'000'000;
  if (const std::optional<std::size_t> limit = topic_of(context).max_message)
    client::set_properties(
        *conf, {{"batch.size", std::to_string(std::clamp<std::size_t>(*limit, 1, default_batch_bytes))}});
  client::set_properties(*conf, context.properties);
  client::set_properties(
      *conf,
      {
          // The checks assume that each record is appended once and in order, however long a fault lasts.
          {"acks", "all"},
          {"enable.idempotence", "true"},
          {"enable.gapless.guarantee", "true"},
          {"message.timeout.ms", "0"},
          {"retries", "2147483647"},
          {"delivery.report.only.error", "false"},
          {"queue.buffering.max.messages", "10000000"},
          {"queue.buffering.max.kbytes", "2147483647"},
          // The sticky partitioner would place records with a null key without calling `choose_partition`.
          {"sticky.partitioning.linger.ms", "0"},
      });
  if (context.workload->producer == ProducerKind::transactional) {
    const auto id =
        fmt::format("{}.workload-{}", context.workload->topic, static_cast<std::uint64_t>(context.first_id));
    client::set_properties(*conf, {{"transactional.id", id},
                                   {"transaction.timeout.ms", "900000"},
                                   {"enable.gapless.guarantee", "false"}});
  }
  rd_kafka_conf_set_events(conf.get(), RD_KAFKA_EVENT_DR | RD_KAFKA_EVENT_ERROR);
  return conf;
}

struct Partitioners {
  Partitioner for_records;
  Partitioner for_cancels;
};

Partitioners partitioners_of(const Workload& workload, const std::string& own) {
  return {Partitioner{own},
          Partitioner{workload.cancel_partitioner.empty() ? own : workload.cancel_partitioner}};
}

/// librdkafka's partitioner callback. It is the only place where librdkafka tells how many partitions it
/// knows of when it places a record, and the history needs that count.
std::int32_t choose_partition(const rd_kafka_topic_t* /*topic*/, const void* /*key*/,
                              std::size_t /*key_size*/, std::int32_t partitions, void* partitioners,
                              void* pending) {
  Operation& operation = static_cast<Pending*>(pending)->operation;
  operation.event.partitions = partitions;
  const std::uint64_t spread = mix_bits(static_cast<std::uint64_t>(operation.event.id));
  const auto& [for_records, for_cancels] = *static_cast<const Partitioners*>(partitioners);
  return (operation.is_cancel ? for_cancels : for_records).choose(operation.record.key, partitions, spread);
}

/// The partitioners must outlive the client.
client::Client make_client(client::Conf conf, Partitioners& partitioners) {
  rd_kafka_topic_conf_t* topic_conf = rd_kafka_conf_get_default_topic_conf(conf.get());
  rd_kafka_topic_conf_set_opaque(topic_conf, &partitioners);
  rd_kafka_topic_conf_set_partitioner_cb(topic_conf, choose_partition);
  return client::make_client(RD_KAFKA_PRODUCER, std::move(conf));
}

/// Sends one workload's records with a librdkafka producer.
class LibrdkafkaProducer {
 public:
  LibrdkafkaProducer(WorkloadContext& context, Generator& generator, client::Conf conf)
      : context_{&context},
        generator_{&generator},
        partitioners_{partitioners_of(*context.workload, client::get_property(*conf, "partitioner"))},
        client_{make_client(std::move(conf), partitioners_)},
        topic_{rd_kafka_topic_new(client_.get(), context.workload->topic.c_str(), nullptr)},
        reports_{*client_} {}

  void run_without_transactions() {
    for (std::int64_t sent = 0; !generator_->is_done();) {
      if (const Duration left = generator_->next_time() - context_->now(); left > 0s) {
        reports_.wait(std::min<Duration>(left, 1h));
        handle_delivery_reports();
        continue;
      }
      if (const client::Error error = send(pending_.emplace_back(Pending{generator_->next()}))) {
        throw ScenarioRefused{
            fmt::format("a workload cannot send its record: {}", rd_kafka_error_string(error.get()))};
      }
      if (++sent % yield_every != 0) continue;
      context_->sleep_until(context_->now());
      handle_delivery_reports();
    }
  }

  /// Each transaction holds the records whose time has come when it begins. The workload's `aborts` is the
  /// chance that they are first sent in a transaction that is aborted.
  void run_in_transactions() {
    call_with_retries(rd_kafka_init_transactions);
    while (!generator_->is_done()) {
      context_->sleep_until(generator_->next_time());
      while (std::ssize(pending_) < max_records_per_transaction && generator_->next_time() <= context_->now())
        pending_.push_back({generator_->next()});
      if (context_->random.chance(context_->workload->aborts)) run_transaction(/*commit=*/false);
      while (!run_transaction(/*commit=*/true)) {
      }
      for (Pending& each : std::exchange(pending_, {})) generator_->acknowledged(std::move(each.operation));
    }
  }

 private:
  [[nodiscard]] bool transactional() const {
    return context_->workload->producer == ProducerKind::transactional;
  }

  client::Error send(Pending& pending) {
    pending.self = std::prev(pending_.end());
    const auto timestamp = std::chrono::floor<std::chrono::milliseconds>(context_->wall_at_start +
                                                                         pending.operation.event.timestamp);
    client::Error error = client::produce(*client_, *topic_, pending.operation.record, timestamp, &pending);
    if (!error) ++unreported_;
    return error;
  }

  void handle_delivery_reports() {
    while (const client::Event event = reports_.poll()) {
      if (rd_kafka_event_type(event.get()) != RD_KAFKA_EVENT_DR) continue;
      for (; const rd_kafka_message_t* report = rd_kafka_event_message_next(event.get()); --unreported_) {
        Pending& pending = *static_cast<Pending*>(report->_private);
        pending.operation.event.partition = report->partition;
        pending.operation.event.offset = report->offset;
        if (uses_append_time_) {
          const std::chrono::milliseconds appended{rd_kafka_message_timestamp(report, nullptr)};
          pending.operation.event.timestamp = appended - context_->wall_at_start;
        }
        if (report->err == RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE ||
            report->err == RD_KAFKA_RESP_ERR_INVALID_RECORD)
          throw ScenarioRefused{fmt::format("the topic {} refuses a workload's record: {}",
                                            context_->workload->topic, rd_kafka_err2str(report->err))};
        if (transactional()) continue;  // Only the commit acknowledges a transaction's records.
        if (report->err != RD_KAFKA_RESP_ERR_NO_ERROR) {
          throw HarnessError{
              fmt::format("a workload's record was not acknowledged: {}", rd_kafka_err2str(report->err))};
        }
        generator_->acknowledged(std::move(pending.operation));
        pending_.erase(pending.self);
      }
    }
  }

  /// Sends all pending records in one transaction, and commits or aborts it. Returns whether it was
  /// committed.
  bool run_transaction(bool commit) {
    // An error here can be ignored, because the sends then fail too.
    client::Error{rd_kafka_begin_transaction(client_.get())}.reset();
    for (Pending& each : pending_) {
      const client::Error error = send(each);
      if (error && rd_kafka_error_code(error.get()) != RD_KAFKA_RESP_ERR__STATE) {
        throw ScenarioRefused{
            fmt::format("a workload cannot send its record: {}", rd_kafka_error_string(error.get()))};
      }
      commit = commit && !error;
    }
    for (handle_delivery_reports(); unreported_ > 0; handle_delivery_reports()) reports_.wait(1h);
    if (commit && call_with_retries(rd_kafka_commit_transaction)) return true;
    call_with_retries(rd_kafka_abort_transaction);
    return false;
  }

  /// Repeats a transaction call for as long as its error is retriable. Returns false if the transaction must
  /// be aborted.
  bool call_with_retries(rd_kafka_error_t* (*call)(rd_kafka_t*, int)) {
    for (;;) {
      const client::Error error{call(client_.get(), 1000)};
      if (!error || rd_kafka_error_txn_requires_abort(error.get()) != 0) return !error;
      if (rd_kafka_error_is_retriable(error.get()) != 0) continue;
      throw HarnessError{
          fmt::format("a workload's transaction failed: {}", rd_kafka_error_string(error.get()))};
    }
  }

  WorkloadContext* context_;
  bool uses_append_time_ = topic_of(*context_).timestamps == TimestampType::append;
  Generator* generator_;
  std::list<Pending> pending_;
  std::size_t unreported_ = 0;
  Partitioners partitioners_;
  client::Client client_;
  client::Topic topic_;
  client::EventQueue reports_;
};

}  // namespace

void run_with_librdkafka(WorkloadContext context) {
  Generator generator{context};
  generator.run([&] {
    LibrdkafkaProducer producer{context, generator, make_conf(context)};
    if (context.workload->producer == ProducerKind::transactional) {
      producer.run_in_transactions();
    } else {
      producer.run_without_transactions();
    }
  });
}

}  // namespace tarry::sim
