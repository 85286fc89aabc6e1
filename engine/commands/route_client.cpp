#include "engine/commands/route_client.hpp"

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/formats/command_record.hpp"
#include "engine/kafka/client.hpp"
#include "engine/kafka/message.hpp"
#include "engine/kafka/properties.hpp"
#include "engine/kafka/start/read_records.hpp"
#include "engine/sinks/added_headers.hpp"

namespace tarry::commands {
namespace {

/// Asking about a topic must never create it.
Properties without_auto_creation(Properties properties) {
  properties["allow.auto.create.topics"] = "false";
  return properties;
}

bool keeps_records_for_ever(Properties settings) {
  return settings["cleanup.policy"] == "delete" && settings["retention.ms"] == "-1" &&
         settings["retention.bytes"] == "-1";
}

}  // namespace

RouteClient::RouteClient(const Route& route, const Config& config, const Console& console)
    : route_{&route},
      config_{&config},
      console_{&console},
      client_{kafka::make_client(RD_KAFKA_CONSUMER,
                                 kafka::group_offsets_conf(route, without_auto_creation(config.kafka)))} {
  kafka::await_brokers(*client_, route.from);
  if (!exists(route.from)) {
    throw ConfigError{
        fmt::format("the topic {} of the route {} does not exist", quote(route.from), quote(route.name))};
  }
}

bool RouteClient::exists(const std::string& topic) {
  const kafka::TopicPresence presence = presence_of(topic);
  if (presence == kafka::TopicPresence::hidden)
    throw std::runtime_error{fmt::format("you lack permissions on the topic {}", topic)};
  return presence == kafka::TopicPresence::exists;
}

kafka::TopicPresence RouteClient::presence_of(const std::string& topic) {
  return patiently([&] { return kafka::presence_of(*client_, topic); });
}

std::int32_t RouteClient::count_partitions(const std::string& topic) {
  return patiently([&] { return kafka::count_partitions(*client_, topic); });
}

Checkpoints RouteClient::checkpoints() {
  const kafka::PartitionList all = kafka::all_partitions(route_->from, count_partitions(route_->from));
  Checkpoints checkpoints;
  for (std::int32_t partition = 0;
       auto& checkpoint : patiently([&] { return kafka::read_commits(*client_, *all); }))
    checkpoints[PartitionId{partition++}] = std::move(checkpoint);
  return checkpoints;
}

kafka::PartitionOwners RouteClient::owners() {
  return patiently([&] { return kafka::read_partition_owners(*client_, route_->group, route_->from); });
}

kafka::Ranges RouteClient::offset_ranges(const std::string& topic) {
  return patiently([&] { return kafka::read_offset_ranges(*client_, topic); });
}

kafka::Ranges RouteClient::log_ranges(const std::string& topic) {
  return patiently([&] { return kafka::read_log_ranges(*client_, topic); });
}

kafka::Ranges RouteClient::uncommitted_ranges(const Checkpoints& checkpoints) {
  kafka::Ranges ranges = log_ranges(route_->from);
  for (auto& [id, range] : ranges) {
    const auto found = checkpoints.find(id);
    if (found != checkpoints.end())
      range.begin = std::max(range.begin, found->second.value_or(Checkpoint{}).offset);
  }
  std::erase_if(ranges, [](const auto& each) { return each.second.begin >= each.second.end; });
  return ranges;
}

core::CommandLog RouteClient::commands() {
  core::CommandsRead all{1, /*from_start=*/true};
  const std::string topic = command_topic_of(*route_);
  // Looking at a route that has never had a command needs no permission on its command topic.
  const auto mentions_command = [](const auto& each) { return each.second && each.second->commands; };
  const bool is_needed = presence_of(topic) != kafka::TopicPresence::hidden ||
                         std::ranges::any_of(checkpoints(), mentions_command);
  if (is_needed && exists(topic)) {
    read(topic, log_ranges(topic), [&](const rd_kafka_message_t& message) {
      const Record record = kafka::to_record(message);
      if (const auto command = formats::decode_command(record.value.value_or(""));
          command && message.partition == 0)
        all.commands.push_back({{record.offset, timestamp_of(record)}, *command});
    });
  }
  core::CommandLog log{/*is_read=*/true};
  log.on_read(all);
  return log;
}

void RouteClient::read(const std::string& topic, const kafka::Ranges& ranges,
                       const kafka::RangeReader::Visitor& visit, OpenTransaction open_transaction) {
  constexpr std::int64_t records_between_reports = 50'000;
  if (ranges.empty()) return;
  std::unique_ptr<kafka::RangeReader>& reader = readers_[topic];
  if (!reader)
    reader =
        std::make_unique<kafka::RangeReader>(kafka::operator_reader_conf(*route_, config_->kafka), topic);
  std::int64_t total = 0;
  for (const auto& [id, range] : ranges) total += range.end - range.begin;
  std::int64_t visited = 0;
  const auto visit_and_report = [&](const rd_kafka_message_t& message) {
    if (Offset{message.offset} < ranges.at(PartitionId{message.partition}).end) visit(message);
    if (++visited % records_between_reports == 0 && console_->show_progress)
      console_->show_progress(fmt::format("reading {}: {}%", topic, 100 * visited / total));
  };
  // The transaction of an instance that has died lasts until its timeout.
  const bool complete = reader->read(
      ranges, visit_and_report, patience + kafka::timeouts(config_->kafka).transaction, open_transaction);
  if (visited >= records_between_reports && console_->show_progress) console_->show_progress("");
  if (!complete)
    throw std::runtime_error{
        fmt::format("cannot read {} to its end: a leader is away, or Read is not permitted", topic)};
}

void RouteClient::require_lasting_topic(const std::string& topic) {
  const Properties settings{{"cleanup.policy", "delete"}, {"retention.ms", "-1"}, {"retention.bytes", "-1"}};
  const std::string by_hand =
      "--config cleanup.policy=delete --config retention.ms=-1 --config retention.bytes=-1";
  if (exists(topic)) {
    try {
      if (keeps_records_for_ever(kafka::read_topic_settings(*client_, topic))) return;
    } catch (const kafka::QueryError&) {
      return;  // Reading the settings needs a permission of its own.
    }
    throw ConfigError{
        fmt::format("the topic {} would forget what Tarry writes there. It needs {}", topic, by_hand)};
  }
  try {
    patiently([&] {
      kafka::create_topic(*client_, topic, 1, kafka::count_replicas(*client_, route_->from), settings);
    });
  } catch (const kafka::QueryError& error) {
    throw std::runtime_error{
        fmt::format("cannot create the topic {0} ({1}). To do it by hand: kafka-topics.sh --bootstrap-server "
                    "BROKER --create --topic {0} --partitions 1 {2}",
                    topic, error.what(), by_hand)};
  }
  log_ranges(topic);  // Waits until it has a leader.
}

bool RouteClient::await_checkpoints(Duration wait, const std::function<bool(const Checkpoints&)>& is_done) {
  for (const SteadyTime deadline = os::read_clocks().steady + wait; os::read_clocks().steady < deadline;
       std::this_thread::sleep_for(poll_interval)) {
    try {
      if (is_done(checkpoints())) return true;
    } catch (const kafka::QueryError&) {
      return false;  // What was recorded stays recorded, so this is no error.
    }
  }
  return false;
}

std::string source_name(const Route& route, PartitionId partition, Offset offset) {
  return sinks::record_id(route.from, {.partition = partition, .offset = offset});
}

}  // namespace tarry::commands
