#include "sim/world/producer.hpp"

#include <fmt/core.h>

#include "engine/kafka/client.hpp"
#include "engine/kafka/message.hpp"
#include "engine/kafka/partitioner.hpp"
#include "engine/kafka/properties.hpp"
#include "sim/runtime/simulation.hpp"
#include "sim/world/payload.hpp"
#include "sim/world/refusal.hpp"

namespace tarry::sim {
namespace {

using std::chrono::milliseconds;

constexpr Duration time_to_connect = std::chrono::seconds{10};
// A burst lets others run after this many records, or a long one would be taken for a spin.
constexpr std::int64_t breather = 10'000;

struct Pending {
  core::Record record;
  props::Produced line;
};

class Producer {
 public:
  Producer(const Workload& workload, const Properties& properties)
      : client_{kafka::make_client(RD_KAFKA_PRODUCER, configure(properties))},
        topic_{rd_kafka_topic_new(client_.get(), workload.topic.c_str(), nullptr)},
        reports_{rd_kafka_queue_get_main(client_.get())} {}

  void send(std::unique_ptr<Pending> pending) {
    const auto timestamp = std::chrono::floor<milliseconds>(wall_clock_at_start + pending->line.timestamp);
    const kafka::Error error =
        kafka::produce(*client_, *topic_, pending->record, kafka::to_headers(pending->record.headers),
                       timestamp.count(), pending.get());
    if (error) {
      throw ScenarioRefused{
          fmt::format("a workload cannot send its record: {}", rd_kafka_error_string(error.get()))};
    }
    std::ignore = pending.release();  // Until its delivery report.
  }

  void record_acknowledgements(std::int64_t count, props::History& history) {
    while (count > 0) {
      const kafka::Event event{rd_kafka_queue_poll(reports_.get(), -1)};
      if (rd_kafka_event_type(event.get()) != RD_KAFKA_EVENT_DR) continue;
      for (; const rd_kafka_message_t* report = rd_kafka_event_message_next(event.get()); --count) {
        const std::unique_ptr<Pending> pending{static_cast<Pending*>(report->_private)};
        if (report->err != RD_KAFKA_RESP_ERR_NO_ERROR) {
          throw HarnessError{
              fmt::format("a workload's record was not acknowledged: {}", rd_kafka_err2str(report->err))};
        }
        pending->line.t = Simulation::current().now();
        pending->line.partition = report->partition;
        pending->line.offset = report->offset;
        history.emplace_back(std::move(pending->line));
      }
    }
  }

 private:
  kafka::Conf configure(const Properties& properties) {
    kafka::Conf conf = kafka::make_conf({
        {"client.id", "workload"},
        {"partitioner", "murmur2_random"},
        {"enable.sparse.connections", "false"},
        {"message.max.bytes", "100000000"},
    });
    kafka::set_properties(*conf, properties);
    kafka::set_properties(*conf, kafka::required_properties());
    kafka::set_properties(
        *conf, {{"queue.buffering.max.messages", "10000000"}, {"queue.buffering.max.kbytes", "2147483647"}});
    partitioner_.attach(*conf);
    rd_kafka_conf_set_events(conf.get(), RD_KAFKA_EVENT_DR | RD_KAFKA_EVENT_ERROR);
    return conf;
  }

  kafka::Partitioner partitioner_{[](std::int32_t partitions, void* pending) {
    props::Produced& line = static_cast<Pending*>(pending)->line;
    line.partitions = partitions;
    return kafka::Partitioner::Choice{partitions, scramble(static_cast<std::uint64_t>(line.id))};
  }};
  kafka::Client client_;
  kafka::Topic topic_;
  kafka::Queue reports_;
};

void play_through_librdkafka(const Performance& performance) {
  Scheduler& scheduler = Simulation::current().scheduler();
  Producer producer{*performance.workload, performance.properties};
  Fiber& sender = scheduler.spawn(this_process(), "sender", [&] {
    send_all(performance, [&](core::Record record, props::Produced line) {
      producer.send(std::make_unique<Pending>(Pending{std::move(record), std::move(line)}));
    });
  });
  producer.record_acknowledgements(performance.workload->records, *performance.history);
  while (sender.state != Fiber::State::finished) scheduler.wait(sender.joiners);
}

}  // namespace

void send_all(const Performance& performance,
              const std::function<void(core::Record, props::Produced)>& send) {
  const Workload& workload = *performance.workload;
  Simulation& simulation = Simulation::current();
  Random random = simulation.random(this_process().host->name);
  for (std::int64_t index = 0; index < workload.records; ++index) {
    if (const Instant time = workload.time_of(index);
        time > simulation.now() || index % breather == breather - 1)
      simulation.scheduler().sleep_until(time);
    const auto id = static_cast<props::RecordId>(static_cast<std::int64_t>(performance.first_id) + index);
    core::Record record = make_record(workload, index, id, random);
    props::Produced line{
        .id = id,
        .topic = workload.topic,
        .key = record.key,
        .sent = simulation.now(),
        .timestamp = std::chrono::floor<milliseconds>(simulation.now() - workload.skew +
                                                      random.up_to(2 * workload.skew)),
        .fingerprint = fingerprint_of(record),
    };
    send(std::move(record), std::move(line));
  }
}

void play_workload(const Performance& performance, const Ledger& ledger) {
  Simulation::current().scheduler().sleep_until(performance.workload->start - time_to_connect);
  try {
    if (performance.workload->producer == ProducerKind::tarry) {
      play_through_tarry(performance, ledger);
    } else {
      play_through_librdkafka(performance);
    }
  } catch (const ConfigError& error) {
    throw ScenarioRefused{error.what()};
  }
}

}  // namespace tarry::sim
