#include "bench/candidate.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>

#include "bench/builtin_candidates.hpp"

namespace tarry::bench {
namespace {

using namespace std::chrono_literals;

std::string config_for(const std::string& name, const BenchTopics& topics, int routes) {
  std::string config = fmt::format("kafka.bootstrap.servers = '{}'\n", topics.brokers);
  for (int route = 0; route < routes; ++route) {
    config += fmt::format(
        "[[route]]\nfrom = '{0}'\nname = '{0}{1}'\ngroup = '{0}{1}'\nto = '{2}'\n{3}\n{4}\n", topics.from,
        route == 0 ? "" : fmt::format("-{}", route), topics.to,
        name == "tarry-schedule" ? "schedule = 'tarry'" : fmt::format("delay = '{}ms'", topics.delay / 1ms),
        name == "tarry-exactly-once" ? "guarantee = 'exactly-once'" : "");
  }
  return config;
}

std::vector<std::string> java_command(const std::string& jars, const std::vector<std::string>& arguments) {
  std::vector<std::string> command{"java",
                                   "-Xms1g",
                                   "-Xmx1g",
                                   "-XX:+UseParallelGC",
                                   "-Dorg.slf4j.simpleLogger.defaultLogLevel=off",
                                   "-cp",
                                   fmt::format("build/kafka/baselines:build/kafka/{}/*", jars)};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return command;
}

std::vector<std::string> command_for(const std::string& name, const BenchTopics& topics, Tuning tuning,
                                     const std::string& config) {
  const std::string self = std::filesystem::read_symlink("/proc/self/exe");
  if (name == "copy-loop") return {self, "--brokers", topics.brokers, "copy", topics.from, topics.to};
  if (name == "acknowledged-loop")
    return {self, "--brokers", topics.brokers, "copy", "--acknowledged", topics.from, topics.to};
  if (name == "tarry-handler") return {self, "--brokers", topics.brokers, "handle", topics.from};
  if (name == "parallel-consumer")
    return java_command("parallel",
                        {"Parallel", topics.brokers, topics.from, std::to_string(handler_concurrency)});
  if (name.starts_with("tarry")) return {"build/bin/tarry", "run", config};
  return java_command(
      "spring", {name == "spring" ? "SpringRetry" : "PauseSeek", topics.brokers, topics.from, topics.to,
                 std::to_string(topics.delay / 1ms), tuning == Tuning::latency ? "latency" : "throughput"});
}

/// Gives each candidate a new consumer group, which need not wait for the sessions of an old group's members
/// to end.
std::string unique_name(const std::string& name) {
  static int count = 0;
  return fmt::format("{}-{}-{}", name, getpid(), ++count);
}

}  // namespace

Candidate::Candidate(const std::string& brokers, std::string own_name, Duration delay, Tuning tuning,
                     int routes, Shape shape)
    : name{std::move(own_name)},
      topics{brokers, unique_name(name), delay, has_target() ? shape : Shape{.partitions = 1}},
      config_{config_for(name, topics, routes)},
      command_{command_for(name, topics, tuning, config_.share_with_programs())} {
  restart();
}

void Candidate::restart() {
  process_.reset();
  log_start_ = log_.text().size();
  process_ = std::make_unique<sim::ChildProcess>(command_, log_.descriptor());
}

void Candidate::stop() {
  signal(SIGTERM);
  bench::wait_until(name + " to stop", [this] { return process_->outcome().has_value(); });
}

void Candidate::wait_until(const std::function<bool()>& condition) {
  bench::wait_until(name, [&] {
    if (process_->outcome()) throw std::runtime_error{fmt::format("{} has ended:\n{}", name, log_.text())};
    return condition();
  });
}

Seconds Candidate::cpu_time() const {
  clockid_t clock{};
  timespec time{};
  if (clock_getcpuclockid(process_->id(), &clock) != 0 || clock_gettime(clock, &time) != 0)
    throw std::runtime_error{"cannot read the CPU time of " + name};
  return std::chrono::seconds{time.tv_sec} + std::chrono::nanoseconds{time.tv_nsec};
}

double Candidate::peak_bytes() const {
  std::ifstream status{fmt::format("/proc/{}/status", process_->id())};
  for (std::string word; status >> word;) {
    if (double kib = 0; word == "VmHWM:" && status >> kib) return kib * 1024;
  }
  throw std::runtime_error{"cannot read the memory of " + name};
}

double Candidate::count_entries(const char* folder) const {
  const std::filesystem::directory_iterator entries{fmt::format("/proc/{}/{}", process_->id(), folder)};
  return static_cast<double>(std::distance(entries, {}));
}

}  // namespace tarry::bench
