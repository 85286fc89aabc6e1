#pragma once

#include <string>

// The candidates that are built into tarry-bench, which starts itself as a child process to run one. Each
// runs until it is killed. It reads the topic `from`, in a consumer group of the same name.
namespace tarry::bench {

/// How many handler calls may run at once, both in Tarry and in the baseline.
inline constexpr int handler_concurrency = 100;

/// "copy-loop" copies records with librdkafka and nothing else. It has no delay, and commits without waiting
/// for its sends.
///
/// With `acknowledged` it is "acknowledged-loop", which also asks of librdkafka what Tarry must: a delivery
/// report for each record, and two more headers. That shows the highest rate that Tarry could reach.
void run_copy_loop(const std::string& brokers, const std::string& from, const std::string& to,
                   bool acknowledged);

/// "tarry-handler" runs the engine with a handler that takes 2 ms.
/// It aborts if a key's records come out of order.
void run_handler_engine(const std::string& brokers, const std::string& from);

}  // namespace tarry::bench
