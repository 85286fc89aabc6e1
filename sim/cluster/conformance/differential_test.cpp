// Runs random sequences of client operations on Apache Kafka and on the simulated cluster, and compares what
// the client saw. TARRY_SEQUENCES says how many, and TARRY_FIRST_SEQUENCE at which seed they begin.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <atomic>
#include <cstdlib>
#include <thread>

#include "sim/cluster/conformance/random_sequence.hpp"

namespace tarry::sim {
namespace {

/// A sequence spends most of its time waiting for Kafka.
constexpr int sequences_at_once = 12;

std::size_t setting(const char* name, std::size_t fallback) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stoul(text) : fallback;
}

Transcript transcript_of(void (*on)(const ClusterTest&), std::size_t seed) {
  Transcript transcript;
  try {
    on([&](TestCluster& cluster) { transcript = RandomSequence{cluster, Seed{seed}}.run(); });
  } catch (const std::exception& error) {
    transcript = {fmt::format("the sequence broke off: {}", error.what())};
  }
  return transcript;
}

std::string first_difference(const Transcript& kafka, const Transcript& simulated) {
  const auto [theirs, ours] = std::ranges::mismatch(kafka, simulated);
  return fmt::format("after\n  {}\nKafka:     {}\nsimulated: {}", fmt::join(kafka.begin(), theirs, "\n  "),
                     theirs == kafka.end() ? "nothing" : *theirs,
                     ours == simulated.end() ? "nothing" : *ours);
}

TEST(Differential, KafkaAndTheSimulatedClusterGiveTheSameAnswers) {
  if (!is_live()) GTEST_SKIP() << "needs TARRY_LIVE_BROKERS";
  const std::size_t first = setting("TARRY_FIRST_SEQUENCE", 1);
  std::vector<Transcript> on_kafka(setting("TARRY_SEQUENCES", 24));
  {
    std::atomic<std::size_t> next = 0;
    std::vector<std::jthread> threads(sequences_at_once);
    for (std::jthread& thread : threads) {
      thread = std::jthread{[&] {
        for (std::size_t i = next++; i < on_kafka.size(); i = next++)
          on_kafka[i] = transcript_of(on_live_cluster, first + i);
      }};
    }
  }
  std::size_t lines = 0;
  for (std::size_t i = 0; i < on_kafka.size(); ++i) {
    const Transcript simulated = transcript_of(on_simulated_cluster, first + i);
    EXPECT_TRUE(simulated.size() > 1 && on_kafka[i] == simulated)
        << "sequence " << first + i << ", " << first_difference(on_kafka[i], simulated);
    lines += simulated.size();
  }
  fmt::print("measured: {} sequences, with {} lines compared\n", on_kafka.size(), lines);
}

TEST(SimulatedOnly, RandomSequencesRunToTheirEndAndRepeat) {
  for (std::size_t seed = 1; seed <= 20; ++seed) {
    const Transcript transcript = transcript_of(on_simulated_cluster, seed);
    EXPECT_GT(transcript.size(), 50) << transcript.back();
    EXPECT_EQ(transcript_of(on_simulated_cluster, seed), transcript);
  }
}

}  // namespace
}  // namespace tarry::sim
