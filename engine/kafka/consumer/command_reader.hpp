#pragma once

#include <memory>
#include <optional>
#include <string>

#include "engine/core/route/actions.hpp"
#include "engine/core/route/events.hpp"
#include "engine/kafka/store/assigned_consumer.hpp"
#include "engine/os/worker.hpp"

namespace tarry::kafka {

/// A job for an os::Worker. It follows a route's command topic, and replies each time it reaches the end.
///
/// Most routes are never given a command. So until the topic exists, the job has no client of its own, and
/// only asks now and then whether it does.
class CommandReader {
 public:
  using Request = core::ReadCommands;
  using Reply = core::CommandsRead;

  /// `consumer` must outlive the job.
  CommandReader(Route route, Properties properties, rd_kafka_t& consumer);

  Duration step(os::WorkerQueues<Request, Reply>& queues);

 private:
  void look_for_topic(os::WorkerQueues<Request, Reply>& queues);
  void check_topic_id();
  void read(os::WorkerQueues<Request, Reply>& queues);
  void start_again();
  void reply(os::WorkerQueues<Request, Reply>& queues);

  Route route_;
  Properties properties_;
  std::string topic_;
  Client own_client_;  ///< Only if asking through the route's consumer could create the topic.
  rd_kafka_t* client_;
  std::unique_ptr<AssignedConsumer> consumer_;
  std::string topic_id_;
  Offset next_{};
  SteadyTime look_at_{};
  Reply unreported_{0, /*from_start=*/true};
};

}  // namespace tarry::kafka
