#include "sim/runtime/simulation.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <librdkafka/rdkafka.h>
#include <netdb.h>
#include <sys/socket.h>

#include <condition_variable>
#include <future>
#include <set>
#include <shared_mutex>
#include <thread>

#include "sim/base/harness_error.hpp"
#include "sim/client/client.hpp"

namespace tarry::sim {
namespace {

using namespace std::chrono_literals;
using std::this_thread::sleep_for;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Runtime : public testing::Test {
 protected:
  Process& start_process(const char* name, std::function<void()> body) {
    Process& process = simulation.add_process(simulation.add_host(name));
    simulation.scheduler().spawn(process, "main", std::move(body));
    return process;
  }

  /// Connects `client`, in a new process, to `server`, in the calling process. The latency is 10 ms.
  void connect() {
    simulation.network().add_latency(10ms);
    Socket& listener = simulation.network().open(&this_process());
    listener.bind(Port{80});
    listener.listen(/*is_public=*/true);
    remote = &start_process("client", [] {});
    client = &simulation.network().open(remote);
    client->connect(Port{80});
    sleep_for(1s);
    server = listener.accept();
  }

  Simulation simulation{Seed{1}};
  Process* remote = nullptr;
  Socket* client = nullptr;
  Socket* server = nullptr;
};

TEST_F(Runtime, ASocketFillsWhileItsPeerDoesNotRead) {
  simulation.run([&] {
    connect();
    const std::string bytes(std::size_t{8} << 20U, 'x');
    const ssize_t sent = send(client->descriptor(), bytes.data(), bytes.size(), 0);
    ASSERT_GT(sent, 0);
    EXPECT_LT(sent, std::ssize(bytes));
    sleep_for(1s);
    EXPECT_EQ(send(client->descriptor(), bytes.data(), 1, 0), -1);
    EXPECT_EQ(errno, EAGAIN);

    const std::jthread reader{[&] { sleep_for(5s), server->consume(static_cast<std::size_t>(sent / 2)); }};
    const Instant before = simulation.now();
    pollfd request{client->descriptor(), POLLOUT, 0};
    EXPECT_EQ(poll(&request, 1, 60'000), 1);
    EXPECT_EQ(simulation.now() - before, 5s);
    EXPECT_EQ(send(client->descriptor(), bytes.data(), bytes.size(), 0), sent / 2);
  });
}

TEST_F(Runtime, AReadWriteLockThatWasUsedBeforeTheRunStillWorks) {
  std::shared_mutex mutex;
  mutex.lock();
  mutex.unlock();
  simulation.run([&] {
    const Instant before = simulation.now();
    std::unique_lock writing{mutex};
    const std::jthread reader{[&] {
      const std::shared_lock reading{mutex};
      EXPECT_EQ(simulation.now() - before, 1s);
    }};
    sleep_for(1s);
    writing.unlock();
  });
}

/// Two threads each add to a counter a thousand times, and unlock between reading it and writing it.
int count_with_a_race(Seed seed, int instance) {
  int counter = 0;
  Simulation simulation{seed};
  simulation.run([&] {
    std::mutex mutex;
    const auto add = [&] {
      for (int i = 0; i < 1000; ++i) {
        std::unique_lock lock{mutex};
        const int seen = counter;
        lock.unlock();
        lock.lock();
        counter = seen + 1;
      }
    };
    Process& process = simulation.add_process(simulation.add_host("host", instance));
    simulation.scheduler().spawn(process, "one", add);
    simulation.scheduler().spawn(process, "other", add);
    sleep_for(1s);
  });
  return counter;
}

TEST(Switches, ExposeARaceBetweenLocksInAnInstanceAsTheSeedDecides) {
  EXPECT_LT(count_with_a_race(Seed{1}, 1), 2000);
  EXPECT_EQ(count_with_a_race(Seed{1}, 1), count_with_a_race(Seed{1}, 1));
  EXPECT_NE(count_with_a_race(Seed{1}, 1), count_with_a_race(Seed{2}, 1));
  EXPECT_EQ(count_with_a_race(Seed{1}, 0), 2000);
}

TEST_F(Runtime, StandardThreadsClocksAndWaitsRunInVirtualTime) {
  simulation.run([&] {
    const auto wall = std::chrono::system_clock::now();
    std::future<int> answer = std::async(std::launch::async, [] { return sleep_for(24h), 42; });
    EXPECT_EQ(answer.wait_for(1h), std::future_status::timeout);
    EXPECT_EQ(answer.get(), 42);
    std::mutex mutex;
    std::unique_lock lock{mutex};
    EXPECT_EQ(std::condition_variable{}.wait_for(lock, 1h), std::cv_status::timeout);
    EXPECT_EQ(std::chrono::system_clock::now() - wall, 25h);
  });
  EXPECT_EQ(simulation.now(), 25h);
}

TEST(RuntimeSeed, PicksTheOrderOfThreads) {
  const auto order = [](Seed seed) {
    std::string letters;
    Simulation{seed}.run([&] {
      std::vector<std::jthread> threads;
      for (char letter = 'a'; letter <= 'j'; ++letter) {
        threads.emplace_back([&letters, letter] { letters += letter; });
      }
    });
    return letters;
  };
  EXPECT_EQ(order(Seed{1}), order(Seed{1}));
  EXPECT_NE(order(Seed{1}), order(Seed{2}));
}

TEST_F(Runtime, EachThreadHasItsOwnThreadLocals) {
  static thread_local int own = 7;
  simulation.run([] {
    const client::Client producer =
        client::make_client(RD_KAFKA_PRODUCER, client::make_conf({{"log_level", "0"}}));
    EXPECT_EQ(rd_kafka_topic_new(producer.get(), nullptr, nullptr), nullptr);
    try {
      throw std::runtime_error{"mine"};
    } catch (const std::runtime_error&) {
      own = 8;
      errno = EDOM;
      std::thread{[] {
        EXPECT_EQ(std::exchange(own, 9), 7);
        EXPECT_EQ(rd_kafka_last_error(), RD_KAFKA_RESP_ERR_NO_ERROR);
        EXPECT_FALSE(std::current_exception());
        errno = ERANGE;
      }}.join();
      EXPECT_EQ(errno, EDOM);
      EXPECT_EQ(own, 8);
      EXPECT_EQ(rd_kafka_last_error(), RD_KAFKA_RESP_ERR__INVALID_ARG);
      EXPECT_TRUE(std::current_exception());
    }
  });
}

TEST_F(Runtime, AKilledProcessRunsNoDestructorsAndAFrozenOneResumes) {
  std::string events;
  simulation.run([&] {
    Process& killed = start_process("killed", [&] {
      const std::shared_ptr<void> guard{nullptr, [&](void*) { events += "destructor "; }};
      sleep_for(2s);
    });
    Process& frozen = start_process(
        "frozen", [&] { sleep_for(2s), events += "woke at " + std::to_string(simulation.now() / 1s); });
    sleep_for(1s);
    simulation.kill(killed);
    FiberScheduler::freeze(frozen);
    sleep_for(9s);
    simulation.scheduler().thaw(frozen);
    sleep_for(1s);
  });
  EXPECT_EQ(events, "woke at 10");
}

TEST_F(Runtime, BytesArriveInOrderAfterTheLatencyAndThenTheHangUp) {
  simulation.run([&] {
    connect();
    for (const char* word : {"a", "b", "c", "d", "e"}) client->send(word);
    simulation.kill(*remote);
    sleep_for(10ms - 1us);
    EXPECT_EQ(server->received(), "");
    sleep_for(2ms + 2us);
    EXPECT_EQ(server->received(), "abcde");
    EXPECT_TRUE(server->peer_closed());
  });
}

TEST_F(Runtime, ACutLinkDeliversNothingUntilItHeals) {
  simulation.run([&] {
    connect();
    const Network::Link link{remote->host, std::nullopt};
    const std::function<void()> heal = simulation.network().cut(link);
    client->send("late");
    sleep_for(1h);
    EXPECT_EQ(server->received(), "");
    heal();
    sleep_for(13ms);
    EXPECT_EQ(server->received(), "late");
  });
}

TEST_F(Runtime, NameResolutionAndSocketsAreSimulated) {
  simulation.run([] {
    addrinfo* found = nullptr;
    ASSERT_EQ(getaddrinfo("localhost", "9092", nullptr, &found), 0);
    EXPECT_EQ(found->ai_flags & AI_NUMERICHOST, AI_NUMERICHOST);
    const int descriptor = socket(found->ai_family, SOCK_STREAM, 0);
    ASSERT_TRUE(Network::is_simulated(descriptor));
    EXPECT_EQ(::connect(descriptor, found->ai_addr, found->ai_addrlen), -1);
    freeaddrinfo(found);
    sleep_for(1s);
    EXPECT_EQ(Simulation::current().network().at(descriptor).error(), ECONNREFUSED);
  });
}

TEST_F(Runtime, ABusyWaitForTheClockEnds) {
  simulation.run([] {
    for (const auto end = std::chrono::steady_clock::now() + 5ms; std::chrono::steady_clock::now() < end;) {
    }
  });
  EXPECT_EQ(simulation.now(), 5ms);
}

TEST_F(Runtime, AnEndlessSpinFailsTheRunAndNamesItsThread) {
  const auto spin = [&] {
    start_process("instance 3", [] {
      pthread_setname_np(pthread_self(), "busy");
      while (time(nullptr) > 0) {
      }
    });
    sleep_for(24h);
  };
  EXPECT_THAT([&] { simulation.run(spin); },
              ThrowsMessage<HarnessError>(HasSubstr(R"("busy" of instance 3 spins)")));
}

TEST_F(Runtime, AFreedBrokersAddressIsNotReusedAtOnce) {
  constexpr std::size_t broker_bytes = 5152;
  constexpr std::size_t brokers = 50;
  std::set<void*> addresses;
  simulation.run([&] {
    for (std::size_t i = 0; i < brokers; ++i) {
      void* broker = rd_kafka_mem_malloc(nullptr, broker_bytes);
      addresses.insert(broker);
      rd_kafka_mem_free(nullptr, broker);
    }
  });
  EXPECT_EQ(addresses.size(), brokers);
}

TEST_F(Runtime, ADeadlockIsReported) {
  const auto wait_for_ever = [] { std::promise<void>{}.get_future().wait(); };
  EXPECT_THAT([&] { simulation.run(wait_for_ever); }, ThrowsMessage<HarnessError>(HasSubstr("deadlock")));
}

}  // namespace
}  // namespace tarry::sim
