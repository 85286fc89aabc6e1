#pragma once

#include <deque>
#include <functional>
#include <mutex>
#include <thread>

#include "engine/os/wake_pipe.hpp"
#include "engine/sinks/amqp/publisher.hpp"

namespace tarry::sinks::amqp {

/// Keeps a connection up and publishes on it. rabbitmq-c blocks, so this has a thread of its own, for which
/// none of these calls waits.
class IoThread {
 public:
  /// The outbox must outlive it.
  IoThread(Route route, ResultQueue& result_queue);
  IoThread(const IoThread&) = delete;
  IoThread& operator=(const IoThread&) = delete;
  /// Waits for no more than an attempt to connect.
  ~IoThread();

  /// Unless it is withdrawn it gets one result, but a broker that is away or blocked puts that off for ever.
  void submit(Message publication);
  /// Takes back those of the chosen that are not yet written.
  std::vector<SendId> withdraw(const std::function<bool(const SendId&)>& chosen);
  /// Breaks off a write to a broker that has gone silent. Call it once in a while.
  void watch(SteadyTime now);
  /// Why nothing can be published, or empty.
  [[nodiscard]] std::string trouble() const;

 private:
  /// A call of rabbitmq-c that may be waiting for room in the socket.
  struct BlockingWrite {
    int descriptor;
    SteadyTime since;
  };

  void work();
  void serve(Connection& link);
  bool publish_some(Connection& link, Publisher& publisher, SteadyTime now);
  void end_write();
  void set_trouble(const std::string& trouble);
  [[nodiscard]] bool is_closing() const;

  Route route_;
  ResultQueue* result_queue_;
  os::WakePipe wake_;

  mutable std::mutex mutex_;
  std::deque<Message> waiting_;
  std::optional<BlockingWrite> write_;
  std::string trouble_;
  bool closing_ = false;
  std::thread worker_;
};

}  // namespace tarry::sinks::amqp
