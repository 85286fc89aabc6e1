#include "sim/runtime/traced/calls/calls.hpp"

namespace tarry::sim::traced {

void CallTable::handle(std::initializer_list<long> calls, Handler handler) {
  for (const long call : calls) {
    const auto index = static_cast<std::size_t>(call);
    handlers_.resize(std::max(handlers_.size(), index + 1));
    handlers_[index] = handler;
  }
}

Handler CallTable::find(long call) const {
  const auto index = static_cast<std::size_t>(call);
  return index < handlers_.size() ? handlers_[index] : nullptr;
}

const CallTable& call_table() {
  static const CallTable table = [] {
    CallTable calls;
    for (const auto add : {add_clock_calls, add_descriptor_calls, add_file_calls, add_futex_calls,
                           add_machine_calls, add_pipe_calls, add_polling_calls, add_process_calls,
                           add_signal_calls, add_socket_calls, add_timer_calls, add_transfer_calls})
      add(calls);
    return calls;
  }();
  return table;
}

}  // namespace tarry::sim::traced
