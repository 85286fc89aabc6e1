#include "bench/contender.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>

#include "bench/subjects.hpp"

namespace tarry::bench {
namespace {

using namespace std::chrono_literals;

std::string config_for(const std::string& name, const Course& course) {
  return fmt::format(
      "kafka.bootstrap.servers = '{0}'\n[[route]]\nfrom = '{1}'\ngroup = '{1}'\nto = '{2}'\n{3}\n{4}\n",
      course.brokers, course.from, course.to,
      name == "tarry-schedule" ? "schedule = 'tarry'" : fmt::format("delay = '{}ms'", course.delay / 1ms),
      name == "tarry-exactly-once" ? "guarantee = 'exactly-once'" : "");
}

std::vector<std::string> java(const std::string& jars, const std::vector<std::string>& arguments) {
  std::vector<std::string> command{"java",
                                   "-Xms1g",
                                   "-Xmx1g",
                                   "-XX:+UseParallelGC",
                                   "-Dorg.slf4j.simpleLogger.defaultLogLevel=off",
                                   "-cp",
                                   fmt::format("build/kafka/peers:build/kafka/{}/*", jars)};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return command;
}

std::vector<std::string> command_for(const std::string& name, const Course& course, Goal goal,
                                     const std::string& config) {
  const std::string self = std::filesystem::read_symlink("/proc/self/exe");
  if (name == "copy-loop") return {self, "--brokers", course.brokers, "copy", course.from, course.to};
  if (name == "tarry-handler") return {self, "--brokers", course.brokers, "handle", course.from};
  if (name == "parallel-consumer")
    return java("parallel", {"Parallel", course.brokers, course.from, std::to_string(calls_at_once)});
  if (name.starts_with("tarry")) return {"build/bin/tarry", "run", config};
  return java("spring",
              {name == "spring" ? "SpringRetry" : "PauseSeek", course.brokers, course.from, course.to,
               std::to_string(course.delay / 1ms), goal == Goal::latency ? "latency" : "throughput"});
}

/// A new group need not wait for the members of an old one.
std::string unique(const std::string& name) {
  static int courses = 0;
  return fmt::format("{}-{}-{}", name, getpid(), ++courses);
}

}  // namespace

Contender::Contender(const std::string& brokers, std::string own_name, Duration delay, Goal goal)
    : name{std::move(own_name)},
      course{brokers, unique(name), delay, has_target() ? 12 : 1},
      config_{config_for(name, course)},
      command_{command_for(name, course, goal, config_.path())} {
  restart();
}

void Contender::restart() {
  process_.reset();
  log_start_ = log_.text().size();
  process_ = std::make_unique<sim::ChildProcess>(command_, log_.descriptor());
}

void Contender::stop() {
  signal(SIGTERM);
  bench::await(name + " to stop", [this] { return process_->outcome().has_value(); });
}

void Contender::await(const std::function<bool()>& holds) {
  bench::await(name, [&] {
    if (process_->outcome()) throw std::runtime_error{fmt::format("{} has ended:\n{}", name, log_.text())};
    return holds();
  });
}

Seconds Contender::cpu_time() const {
  clockid_t clock{};
  timespec time{};
  if (clock_getcpuclockid(process_->id(), &clock) != 0 || clock_gettime(clock, &time) != 0)
    throw std::runtime_error{"cannot read the CPU time of " + name};
  return std::chrono::seconds{time.tv_sec} + std::chrono::nanoseconds{time.tv_nsec};
}

double Contender::peak_bytes() const {
  std::ifstream status{fmt::format("/proc/{}/status", process_->id())};
  for (std::string word; status >> word;) {
    if (double kib = 0; word == "VmHWM:" && status >> kib) return kib * 1024;
  }
  throw std::runtime_error{"cannot read the memory of " + name};
}

}  // namespace tarry::bench
