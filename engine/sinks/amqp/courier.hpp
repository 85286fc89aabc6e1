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
class Courier {
 public:
  /// The outbox must outlive it.
  Courier(Route route, Outbox& outbox);
  Courier(const Courier&) = delete;
  Courier& operator=(const Courier&) = delete;
  /// Waits for no more than an attempt to connect.
  ~Courier();

  /// Unless it is withdrawn it gets one result, but a broker that is away or blocked puts that off for ever.
  void submit(Publication publication);
  /// Takes back those of the chosen that are not yet written.
  std::vector<core::Ticket> withdraw(const std::function<bool(const core::Ticket&)>& chosen);
  /// Breaks off a write to a broker that has gone silent. Call it once in a while.
  void watch(core::SteadyTime now);
  /// Why nothing can be published, or empty.
  [[nodiscard]] std::string trouble() const;

 private:
  /// A call of rabbitmq-c that may be waiting for room in the socket.
  struct Write {
    int descriptor;
    core::SteadyTime since;
  };

  void work();
  void serve(Link& link);
  bool publish_some(Link& link, Publisher& publisher, core::SteadyTime now);
  void end_write();
  void set_trouble(const std::string& trouble);
  [[nodiscard]] bool is_closing() const;

  Route route_;
  Outbox* outbox_;
  os::WakePipe wake_;

  mutable std::mutex mutex_;
  std::deque<Publication> waiting_;
  std::optional<Write> write_;
  std::string trouble_;
  bool closing_ = false;
  std::thread worker_;
};

}  // namespace tarry::sinks::amqp
