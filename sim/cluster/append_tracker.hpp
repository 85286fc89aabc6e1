#pragma once

#include <memory>

#include "sim/cluster/broker_observer.hpp"
#include "sim/cluster/cluster_state.hpp"
#include "sim/cluster/interceptor.hpp"

namespace tarry::sim {

/// Returns an interceptor that reports each batch that the mock cluster appends to `observer`, and keeps the
/// end offsets in `state` up to date. It must be next to the mock, where it sees only real appends, and not
/// the retries that a broker feature acknowledges by itself.
///
/// With `has_transactions`, it also records open transactions in `state`, and leaves their batches to be
/// reported when they end. Pass false if the `transactions` feature is off, because nothing would end them.
std::unique_ptr<Interceptor> track_appends(ClusterState& state, BrokerObserver& observer,
                                           bool has_transactions);

}  // namespace tarry::sim
