#pragma once

#include <functional>

#include "props/history.hpp"
#include "sim/scenario/scenario.hpp"
#include "sim/world/ledger.hpp"

namespace tarry::sim {

/// A workload in one run. Its records get ids from `first_id` on, and a `produced` line each.
struct Performance {
  const Workload* workload;
  Properties properties;
  props::RecordId first_id;
  props::History* history;
};

/// Plays it in the calling fiber's process, and returns when every record is acknowledged.
void play_workload(const Performance& performance, const Ledger& ledger);

/// `play_workload` for a workload whose `producer` is "tarry".
void play_through_tarry(const Performance& performance, const Ledger& ledger);

/// Hands over each record at its time, with as much of its line as is known before it is sent.
void send_all(const Performance& performance, const std::function<void(core::Record, props::Produced)>& send);

}  // namespace tarry::sim
