#include "bench/bench_topics.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <span>
#include <unordered_map>
#include <utility>

#include "engine/kafka/message.hpp"
#include "engine/kafka/queries.hpp"
#include "props/checks/verdict.hpp"

namespace tarry::bench {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

Record make_record(std::int64_t id, const Shape& shape) {
  std::string value = std::to_string(id) + ';';
  const std::size_t id_bytes = value.size();
  value.resize(shape.value_bytes);
  // The rest is pseudo-random letters, so that compression gains no more than it would on real data.
  auto state = static_cast<std::uint64_t>(id);
  for (char& letter : std::span{value}.subspan(id_bytes)) {
    state = (state * 6364136223846793005U) + 1442695040888963407U;
    letter = static_cast<char>('A' + (state >> 59U));
  }
  return {.key = "key-" + std::to_string(id % shape.keys), .value = std::move(value)};
}

/// The header from which Spring Kafka reads a due time. The other fixed-delay candidates get it too, so that
/// all handle the same bytes.
Header spring_header(Timestamp due) {
  std::string bytes;
  for (std::int64_t rest = due.time_since_epoch().count(); rest != 0; rest >>= 8)
    bytes.insert(0, 1, static_cast<char>(rest));
  return {"retry_topic-backoff-timestamp", bytes};
}

props::Fingerprint fingerprint_of(const Record& record) {
  const std::hash<Bytes> hash;
  return {hash(record.key), hash(record.value), record.headers.empty() ? 0 : hash(record.headers[0].value)};
}

/// A record that has been sent to the source. `event` is empty if the record is not expected in the target.
struct SentRecord {
  Record record;
  std::optional<props::Produced> event;
  bool acknowledged = false;
};

void on_delivery_report(rd_kafka_t* /*client*/, const rd_kafka_message_t* report, void* error) {
  auto& sent = *static_cast<SentRecord*>(report->_private);
  sent.acknowledged = true;
  if (report->err != RD_KAFKA_RESP_ERR_NO_ERROR) *static_cast<rd_kafka_resp_err_t*>(error) = report->err;
  if (!sent.event) return;
  sent.event->t = wall_time().time_since_epoch();
  sent.event->partition = report->partition;
  sent.event->offset = report->offset;
}

}  // namespace

double Arrivals::late_ms(double quantile) const {
  const auto rank = static_cast<std::size_t>(quantile * static_cast<double>(lateness.size() - 1));
  return std::chrono::duration<double, std::milli>{lateness.at(rank)}.count();
}

BenchTopics::BenchTopics(std::string bootstrap, const std::string& name, Duration fixed_delay, Shape shape)
    : brokers{std::move(bootstrap)},
      from{name + "-retry"},
      to{name + "-out"},
      delay{fixed_delay},
      shape_{shape},
      admin_{{{"bootstrap.servers", brokers}}},
      reader_{
          kafka::make_client(RD_KAFKA_CONSUMER, kafka::make_conf({{"bootstrap.servers", brokers},
                                                                  {"group.id", from},
                                                                  {"enable.auto.commit", "false"},
                                                                  {"queued.min.messages", "10000000"},
                                                                  {"queued.max.messages.kbytes", "1000000"},
                                                                  {"fetch.wait.max.ms", "20"}}))},
      positions_{kafka::all_partitions(to, shape.partitions)} {
  admin_.create_topic(from, shape.partitions);
  admin_.create_topic(to, shape.partitions, {{"message.timestamp.type", "LogAppendTime"}});
  for (auto& position : kafka::elements(*positions_)) position.offset = 0;
}

BenchTopics::~BenchTopics() {
  try {
    for (const std::string& topic : {from, to}) admin_.delete_topic(topic);
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
  }
}

void BenchTopics::write(const Traffic& traffic) {
  constexpr std::size_t max_unacknowledged = 50'000;
  rd_kafka_resp_err_t failure = RD_KAFKA_RESP_ERR_NO_ERROR;
  std::deque<SentRecord> sent;
  kafka::Conf conf = kafka::make_conf({{"bootstrap.servers", brokers},
                                       {"enable.idempotence", "true"},
                                       {"partitioner", "murmur2_random"},
                                       {"queue.buffering.max.kbytes", "2000000"},
                                       {"linger.ms", "20"}});
  rd_kafka_conf_set_dr_msg_cb(conf.get(), on_delivery_report);
  rd_kafka_conf_set_opaque(conf.get(), &failure);
  const kafka::Client producer = kafka::make_client(RD_KAFKA_PRODUCER, std::move(conf));
  const kafka::Topic topic{rd_kafka_topic_new(producer.get(), from.c_str(), nullptr)};
  kafka::await_brokers(*producer, from);
  const auto poll_reports = [&](int wait_ms) {
    for (rd_kafka_poll(producer.get(), wait_ms); !sent.empty() && sent.front().acknowledged;
         sent.pop_front()) {
      if (const std::optional<props::Produced>& event = sent.front().event) history_.emplace_back(*event);
    }
    if (failure != RD_KAFKA_RESP_ERR_NO_ERROR) throw std::runtime_error{rd_kafka_err2str(failure)};
  };

  const auto start = steady_clock::now();
  for (std::int64_t index = 0; index < traffic.records; ++index, ++written_) {
    while (traffic.rate > 0 &&
           steady_clock::now() < start + Seconds{static_cast<double>(index) / traffic.rate})
      poll_reports(1);
    while (sent.size() >= max_unacknowledged) poll_reports(1);
    auto& [record, event, acknowledged] = sent.emplace_back(make_record(written_, shape_));
    const Timestamp now = wall_time();
    const Timestamp due = traffic.schedule ? traffic.schedule(index, record)
                                           : now + std::chrono::ceil<Timestamp::duration>(delay);
    if (!traffic.schedule) record.headers.push_back(spring_header(due));
    if (traffic.is_expected(index)) {
      ++expected_;
      event = {.id = static_cast<props::RecordId>(written_),
               .topic = from,
               .key = record.key,
               .sent = now.time_since_epoch(),
               .timestamp = now.time_since_epoch(),
               .fingerprint = fingerprint_of(record),
               .due = due.time_since_epoch()};
    }
    kafka::require(
        kafka::produce(*producer, *topic, record.key, record.value, kafka::to_headers(record.headers),
                       now.time_since_epoch().count(), &sent.back()),
        "write a record");
  }
  while (!sent.empty()) poll_reports(1);
}

std::int64_t BenchTopics::sum_of_end_offsets(const std::string& topic) {
  std::int64_t sum = 0;
  for (const auto& [id, end] :
       kafka::read_end_offsets(admin_.client(), *kafka::all_partitions(topic, shape_.partitions)))
    sum += end.value;
  return sum;
}

bool BenchTopics::all_committed() {
  std::int64_t sum = 0;
  for (const auto& commit : kafka::read_commits(*reader_, *kafka::all_partitions(from, shape_.partitions)))
    sum += commit ? commit->offset.value : 0;
  return sum == written_;
}

void BenchTopics::read_target() {
  rd_kafka_assign(reader_.get(), positions_.get());
  // Reading goes on for a moment after the last expected record, in order to see any repeat.
  const auto start = steady_clock::now();
  for (std::int64_t read = 0;; ++read) {
    const bool complete = read >= expected_;
    const kafka::Message message{rd_kafka_consumer_poll(reader_.get(), complete ? 100 : 60'000)};
    if (!message && complete) break;
    if (!message || message->err != RD_KAFKA_RESP_ERR_NO_ERROR || steady_clock::now() - start > max_wait)
      throw std::runtime_error{fmt::format("only {} of {} records reached {}", read, expected_, to)};
    const Record record = kafka::to_record(*message);
    kafka::elements(*positions_)[static_cast<std::size_t>(message->partition)].offset = message->offset + 1;
    history_.emplace_back(props::Delivered{.t = record.timestamp.value_or(WallTime{}).time_since_epoch(),
                                           .id = props::RecordId{std::stoull(record.value.value_or(""))},
                                           .route = from,
                                           .partition = message->partition,
                                           .fingerprint = fingerprint_of(record),
                                           .source = last_header(record, "tarry-source")});
  }
  rd_kafka_assign(reader_.get(), nullptr);
}

// The bound on lateness is set out of reach, because the benchmark measures lateness and does not check it.
void BenchTopics::check_history() const {
  const props::Spec spec{.routes = {{.name = from,
                                     .from = from,
                                     .delay = delay,
                                     .scheduled = delay == Duration::zero(),
                                     .grace = 20ms}},
                         .late = max_wait};
  for (const props::Violation& violation : props::find_violations(props::HistoryIndex{history_, spec}))
    throw std::runtime_error{fmt::format("{} fails {}: {}", from, violation.check, violation.example)};
}

Arrivals BenchTopics::collect(bool run_checks, Timestamp since) {
  read_target();
  if (run_checks) check_history();
  Arrivals arrivals;
  std::unordered_map<props::RecordId, props::Instant> due;
  for (const props::Event& event : std::exchange(history_, {})) {
    if (const auto* record = std::get_if<props::Produced>(&event)) due[record->id] = record->due.value_or(0s);
    if (const auto* delivery = std::get_if<props::Delivered>(&event)) {
      const props::Instant time = due.at(delivery->id.value_or(props::RecordId{}));
      if (time >= since.time_since_epoch()) arrivals.lateness.push_back(delivery->t - time);
      arrivals.last_arrival =
          std::max(arrivals.last_arrival, Timestamp{std::chrono::floor<Timestamp::duration>(delivery->t)});
    }
  }
  std::ranges::sort(arrivals.lateness);
  expected_ = 0;
  target_end_ = sum_of_end_offsets(to);
  return arrivals;
}

}  // namespace tarry::bench
