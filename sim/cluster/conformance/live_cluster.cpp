// The TestCluster that consists of real Kafka brokers.

#include <arpa/inet.h>
#include <gtest/gtest.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstdlib>
#include <sstream>
#include <thread>

#include "sim/base/child_process.hpp"
#include "sim/cluster/conformance/test_cluster.hpp"

namespace tarry::sim {
namespace {

using namespace std::chrono_literals;
using protocol::BrokerId;

std::string environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

class TcpConnection final : public BrokerConnection {
 public:
  explicit TcpConnection(const std::string& address) : socket_{socket(AF_INET, SOCK_STREAM, 0)} {
    const std::size_t colon = address.rfind(':');
    sockaddr_in peer{};
    peer.sin_family = AF_INET;
    peer.sin_port = htons(static_cast<std::uint16_t>(std::stoi(address.substr(colon + 1))));
    inet_pton(AF_INET, address.substr(0, colon).c_str(), &peer.sin_addr);
    if (::connect(socket_, reinterpret_cast<sockaddr*>(&peer), sizeof peer) != 0)
      throw HarnessError{"cannot connect to " + address};
    const int enabled = 1;
    setsockopt(socket_, IPPROTO_TCP, TCP_NODELAY, &enabled, sizeof enabled);
  }
  TcpConnection(const TcpConnection&) = delete;
  TcpConnection& operator=(const TcpConnection&) = delete;
  ~TcpConnection() override { close(socket_); }

  void send(const std::string& bytes) override { ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL); }
  std::string receive() override {
    const std::string length = read(sizeof(std::uint32_t));
    return length.empty() ? length : read(protocol::Decoder{length}.read<std::uint32_t>());
  }

  bool has_response() override {
    pollfd readable{socket_, POLLIN, 0};
    return poll(&readable, 1, 0) > 0;
  }

 private:
  [[nodiscard]] std::string read(std::size_t size) const {
    std::string bytes(size, '\0');
    return recv(socket_, bytes.data(), size, MSG_WAITALL) == std::ssize(bytes) ? bytes : "";
  }

  int socket_;
};

/// TARRY_LIVE_BROKERS lists the addresses of brokers 1 to 3, in that order. TARRY_LIVE_BROKER_COMMAND names a
/// program that takes `stop` or `start`, and a broker's id.
class LiveCluster final : public TestCluster {
 public:
  LiveCluster() {
    std::istringstream list{environment_variable("TARRY_LIVE_BROKERS")};
    for (std::string address; std::getline(list, address, ',');) addresses_.push_back(address);
  }

  std::unique_ptr<BrokerConnection> connect(BrokerId broker) override {
    return std::make_unique<TcpConnection>(addresses_.at(static_cast<std::size_t>(broker) - 1));
  }
  void stop(BrokerId broker, bool /*failover*/) override { command("stop", broker); }
  void start(BrokerId broker) override { command("start", broker); }

 private:
  static void command(const char* verb, BrokerId broker) {
    ChildProcess child{
        {environment_variable("TARRY_LIVE_BROKER_COMMAND"), verb, std::to_string(static_cast<int>(broker))},
        STDERR_FILENO};
    while (!child.outcome()) std::this_thread::sleep_for(50ms);
    ASSERT_EQ(child.outcome(), 0);
  }

  std::vector<std::string> addresses_;
};

}  // namespace

bool is_live() { return !environment_variable("TARRY_LIVE_BROKERS").empty(); }

void on_live_cluster(const ClusterTest& test) {
  LiveCluster cluster;
  test(cluster);
}

}  // namespace tarry::sim
