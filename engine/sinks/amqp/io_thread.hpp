#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

#include "engine/os/wake_pipe.hpp"
#include "engine/sinks/amqp/publisher.hpp"

namespace tarry::sinks::amqp {

/// The RabbitMQ sink's background thread. It publishes queued messages, and reconnects with a
/// backoff whenever the connection breaks.
///
/// The thread exists because rabbitmq-c's calls block. The route's thread calls the public methods, and none
/// of them waits for the network.
class IoThread {
 public:
  struct Unavailability {
    std::string reason{};
    bool says_not_now = false;  ///< The broker is blocked, or refuses the login.
  };

  /// The later deadline of a message that waited in the queue for most of its time.
  struct ExtendedDeadline {
    SendId send_id;
    SteadyTime deadline;
  };

  /// Starts the thread. Results are posted to `result_queue`, which must outlive this object.
  IoThread(Route route, ResultQueue& result_queue);
  IoThread(const IoThread&) = delete;
  IoThread& operator=(const IoThread&) = delete;
  /// Aborts any write and joins the thread. At worst that waits for one attempt to connect.
  ~IoThread();

  /// Queues a message, which gets one result unless it is removed first. While the broker is unreachable or
  /// blocked, that result can take any length of time, so the caller needs a timeout of its own, which
  /// ends at `deadline`.
  void submit(Message message, SteadyTime deadline);
  /// A message that is published just before its deadline needs time for its confirm. Otherwise it would
  /// arrive, and still count as failed.
  std::deque<ExtendedDeadline> take_extended_deadlines();
  /// Removes matching messages that are not yet written to the socket, and returns their ids.
  std::vector<SendId> remove_queued(const std::function<bool(const SendId&)>& should_remove);
  /// Breaks the connection if a write has been blocked, and the broker silent, for the route's `timeout`. If
  /// the broker is not silent, it counts as unavailable for now. The stuck thread cannot see either, so call
  /// this from time to time.
  void look_for_stuck_call(SteadyTime now);
  /// Why nothing can be published at present. It is empty if no such reason is known.
  [[nodiscard]] Unavailability unavailability() const;
  /// Whether any published message will soon be answered or time out.
  [[nodiscard]] bool awaits_confirms() const { return awaits_confirms_; }

 private:
  /// A call of rabbitmq-c in progress, which may be waiting for room in the socket.
  struct BlockingCall {
    int descriptor;
    SteadyTime since;
  };

  struct Queued {
    Message message;
    SteadyTime deadline;
  };

  void run();
  /// Publishes and reads confirms until this object is destroyed or the connection breaks.
  void use_connection(Connection& connection);
  /// Returns true if it should be called again as soon as the socket is writable.
  bool publish_queued(Connection& connection, Publisher& publisher);
  /// For a message that is about to be published. The caller holds `mutex_`.
  void leave_time_for_confirm(const Queued& queued, SteadyTime now);
  /// Returns false, and begins nothing, if this object is being destroyed.
  bool begin_call(const Connection& connection);
  void end_call();
  /// Logs the reason if it has changed.
  void set_unavailability(const Unavailability& unavailability);
  [[nodiscard]] bool is_closing() const;

  Route route_;
  ResultQueue* result_queue_;
  os::WakePipe wake_;
  std::atomic<bool> awaits_confirms_ = false;

  mutable std::mutex mutex_;  ///< Guards the members below, except the thread.
  /// Retries, and then first attempts. They are apart so that a retry that waits for a channel holds up no
  /// first attempt.
  std::array<std::deque<Queued>, 2> queues_;
  std::deque<ExtendedDeadline> extended_deadlines_;  ///< In order of time.
  std::optional<BlockingCall> current_call_;
  Unavailability unavailability_;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace tarry::sinks::amqp
