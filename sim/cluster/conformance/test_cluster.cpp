#include "sim/cluster/conformance/test_cluster.hpp"

#include <arpa/inet.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstdlib>
#include <random>
#include <sstream>
#include <thread>

#include "sim/base/child_process.hpp"
#include "sim/client/admin.hpp"
#include "sim/cluster/cluster.hpp"
#include "sim/runtime/simulation.hpp"

namespace tarry::sim {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t size_field = sizeof(std::int32_t);

std::string setting(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

class SimulatedLink final : public Link {
 public:
  SimulatedLink(Process& client, Port port) : socket_{&Simulation::current().network().open(&client)} {
    socket_->connect(port);
    while (socket_->readiness() == 0) socket_->await();
  }

  void send(const std::string& frame) override { socket_->send(frame); }
  bool has_reply() override { return !socket_->received().empty(); }
  bool is_dropped() override { return socket_->peer_closed(); }

  std::string receive() override {
    while (!has_reply()) socket_->await();
    std::string frame{socket_->received().substr(size_field)};  // The brokers send each frame whole.
    socket_->consume(socket_->received().size());
    return frame;
  }

 private:
  Socket* socket_;
};

class MockSite final : public TestCluster {
 public:
  explicit MockSite(std::set<BrokerFeature> without)
      : cluster_{{3, {{topic, 1, 3}}, {group}, std::move(without)}, nobody_} {}

  std::unique_ptr<Link> connect(BrokerId broker) override {
    return std::make_unique<SimulatedLink>(*client_, cluster_.port(broker));
  }
  void grow(std::int32_t partitions) override { cluster_.grow(topic, partitions); }
  void stop(BrokerId broker) override { cluster_.stop_broker(broker, true); }
  void start(BrokerId broker) override { cluster_.start_broker(broker); }
  void wait_a_moment() override { std::this_thread::sleep_for(1ms); }

 private:
  struct Nobody final : BrokerObserver {
  } nobody_;
  Cluster cluster_;
  Process* client_ = &Simulation::current().add_process(Simulation::current().add_host("client"));
};

class TcpLink final : public Link {
 public:
  explicit TcpLink(const std::string& address) : socket_{socket(AF_INET, SOCK_STREAM, 0)} {
    const std::size_t colon = address.rfind(':');
    sockaddr_in peer{};
    peer.sin_family = AF_INET;
    peer.sin_port = htons(static_cast<std::uint16_t>(std::stoi(address.substr(colon + 1))));
    inet_pton(AF_INET, address.substr(0, colon).c_str(), &peer.sin_addr);
    if (::connect(socket_, reinterpret_cast<sockaddr*>(&peer), sizeof peer) != 0)
      throw HarnessError{"cannot connect to " + address};
  }
  TcpLink(const TcpLink&) = delete;
  TcpLink& operator=(const TcpLink&) = delete;
  ~TcpLink() override { close(socket_); }

  void send(const std::string& frame) override { ::send(socket_, frame.data(), frame.size(), MSG_NOSIGNAL); }
  std::string receive() override { return read(protocol::Decoder{read(size_field)}.read<std::uint32_t>()); }

  bool has_reply() override {
    pollfd readable{socket_, POLLIN, 0};
    return poll(&readable, 1, 0) > 0;
  }

 private:
  [[nodiscard]] std::string read(std::size_t size) const {
    std::string bytes(size, '\0');
    if (recv(socket_, bytes.data(), size, MSG_WAITALL) != std::ssize(bytes))
      throw HarnessError{"the broker hung up"};
    return bytes;
  }

  int socket_;
};

/// TARRY_LIVE_BROKERS lists brokers 1 to 3 in order, and TARRY_LIVE_BROKER_COMMAND stops and starts them.
class KafkaSite final : public TestCluster {
 public:
  KafkaSite() {
    topic = group = "conformance-" + std::to_string(std::random_device{}());
    admin_.create_topic(topic, 1);
    std::istringstream list{setting("TARRY_LIVE_BROKERS")};
    for (std::string address; std::getline(list, address, ',');) addresses_.push_back(address);
  }

  std::unique_ptr<Link> connect(BrokerId broker) override {
    return std::make_unique<TcpLink>(addresses_.at(static_cast<std::size_t>(broker) - 1));
  }
  void grow(std::int32_t partitions) override { admin_.grow(topic, partitions); }
  void stop(BrokerId broker) override { command("stop", broker); }
  void start(BrokerId broker) override { command("start", broker); }
  void wait_a_moment() override { std::this_thread::sleep_for(150ms); }

 private:
  static void command(const char* verb, BrokerId broker) {
    ChildProcess child{{setting("TARRY_LIVE_BROKER_COMMAND"), verb, std::to_string(static_cast<int>(broker))},
                       STDERR_FILENO};
    while (!child.outcome()) std::this_thread::sleep_for(50ms);
    ASSERT_EQ(child.outcome(), 0);
  }

  Admin admin_{{{"bootstrap.servers", setting("TARRY_LIVE_BROKERS")}}};
  std::vector<std::string> addresses_;
};

}  // namespace

bool is_live() { return !setting("TARRY_LIVE_BROKERS").empty(); }

void visit_kafka(const std::function<void(TestCluster&)>& visit) {
  KafkaSite site;
  visit(site);
}

void visit_mock(std::set<BrokerFeature> without, const std::function<void(TestCluster&)>& visit) {
  Simulation simulation{Seed{1}};
  std::optional<MockSite> site;
  simulation.run([&] { visit(site.emplace(std::move(without))); });
}

}  // namespace tarry::sim
