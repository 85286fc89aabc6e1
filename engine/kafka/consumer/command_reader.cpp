#include "engine/kafka/consumer/command_reader.hpp"

#include <utility>

#include "engine/formats/command_record.hpp"
#include "engine/kafka/message.hpp"
#include "engine/kafka/properties.hpp"
#include "engine/kafka/queries.hpp"
#include "engine/kafka/topic_id.hpp"
#include "engine/os/clocks.hpp"
#include "engine/os/log.hpp"

namespace tarry::kafka {
namespace {

constexpr Duration topic_search_interval = std::chrono::seconds{2};
constexpr Duration failed_search_interval = std::chrono::milliseconds{200};
constexpr Duration topic_id_interval = std::chrono::seconds{30};

}  // namespace

CommandReader::CommandReader(Route route, Properties properties, rd_kafka_t& consumer)
    : route_{std::move(route)},
      properties_{std::move(properties)},
      topic_{command_topic_of(route_)},
      own_client_{property(*rd_kafka_conf(&consumer), "allow.auto.create.topics") == "true"
                      ? make_client(RD_KAFKA_CONSUMER, admin_conf(properties_))
                      : nullptr},
      client_{own_client_ ? own_client_.get() : &consumer} {}

Duration CommandReader::step(os::WorkerQueues<Request, Reply>& queues) {
  for (const Request& request : queues.take_requests()) {
    unreported_.number = request.number;
    start_again();
  }
  if (const SteadyTime now = os::read_clocks().steady; now >= look_at_) {
    if (own_client_) discard_events(*own_client_);
    look_at_ = now + (consumer_ ? topic_id_interval : topic_search_interval);
    try {
      consumer_ ? check_topic_id() : look_for_topic(queues);
    } catch (const QueryError& error) {
      if (!consumer_) look_at_ = now + failed_search_interval;
      if (unreported_.from_start) log::warn("{}: waiting, because it {}", route_.name, error.what());
    }
  }
  if (consumer_) read(queues);
  return look_at_ - os::read_clocks().steady;
}

void CommandReader::look_for_topic(os::WorkerQueues<Request, Reply>& queues) {
  if (!topic_exists(*client_, topic_)) return reply(queues);
  consumer_ =
      std::make_unique<AssignedConsumer>(command_reader_conf(route_, properties_), topic_, queues.wake_job());
  consumer_->start(0, next_ = {});
  unreported_.from_start = true;
}

void CommandReader::check_topic_id() {
  const TopicIdentities ids = read_topic_ids(*client_, {topic_});
  if (ids.empty()) return;
  const std::string former = std::exchange(topic_id_, ids.begin()->second.id);
  if (former.empty() || former == topic_id_) return;
  log::error("{}: {} was deleted, and the commands in it no longer apply", route_.name, topic_);
  start_again();
}

void CommandReader::read(os::WorkerQueues<Request, Reply>& queues) {
  while (const std::optional<AssignedConsumer::Progress> progress = consumer_->poll()) {
    if (progress->message == nullptr) {
      reply(queues);
      continue;
    }
    if (progress->next <= std::exchange(next_, progress->next))
      return start_again();  // The topic is a new one.
    const Record record = to_record(*progress->message);
    if (const auto command = formats::decode_command(record.value.value_or(""))) {
      unreported_.commands.push_back({{record.offset, timestamp_of(record)}, *command});
    } else {
      log::error("{}: ignoring offset {} of {}, which is no command that this release knows", route_.name,
                 record.offset.value, topic_);
    }
  }
}

void CommandReader::start_again() {
  consumer_.reset();
  topic_id_.clear();
  look_at_ = {};
  unreported_ = {unreported_.number, /*from_start=*/true};
}

void CommandReader::reply(os::WorkerQueues<Request, Reply>& queues) {
  if (unreported_.from_start || !unreported_.commands.empty())
    queues.add_reply(std::exchange(unreported_, {unreported_.number, /*from_start=*/false}));
}

}  // namespace tarry::kafka
