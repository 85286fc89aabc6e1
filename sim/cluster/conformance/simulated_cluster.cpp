// The TestCluster that runs in a simulation.

#include <optional>

#include "sim/cluster/cluster.hpp"
#include "sim/cluster/conformance/test_cluster.hpp"

namespace tarry::sim {
namespace {

class SimulatedConnection final : public BrokerConnection {
 public:
  SimulatedConnection(Process& client, Port port) : socket_{&Simulation::current().network().open(&client)} {
    socket_->connect(port);
    while (socket_->readiness() == 0) socket_->await();
  }

  void send(const std::string& bytes) override { socket_->send(bytes); }
  bool has_response() override { return !socket_->received().empty(); }

  std::string receive() override {
    try {
      std::string frame{await_frame(*socket_, SIZE_MAX)};
      consume_frame(*socket_);
      return frame;
    } catch (const HangUp&) {
      return {};
    }
  }

 private:
  Socket* socket_;
};

class SimulatedCluster final : public TestCluster {
 public:
  explicit SimulatedCluster(Duration wall_at_start)
      : cluster_{{.ports = usual_ports(3),
                  .auto_create_topics = true,
                  .latency = std::chrono::milliseconds{1},
                  .wall_at_start = wall_at_start},
                 observer_,
                 observer_} {
    client_->host->wall_clock_offset = this_process().host->wall_clock_offset =
        wall_at_start - wall_clock_at_start;
  }

  std::unique_ptr<BrokerConnection> connect(BrokerId broker) override {
    return std::make_unique<SimulatedConnection>(*client_, cluster_.port(broker));
  }
  void stop(BrokerId broker, bool failover) override { cluster_.stop_broker(broker, failover); }
  void start(BrokerId broker) override { cluster_.start_broker(broker); }

 private:
  NoObserver observer_;
  Cluster cluster_;
  Process* client_ = &Simulation::current().add_process(Simulation::current().add_host("client"));
};

}  // namespace

void on_simulated_cluster(const ClusterTest& test) {
  const auto wall_at_start =
      std::chrono::floor<Duration>(std::chrono::system_clock::now().time_since_epoch());
  Simulation simulation{Seed{1}};
  std::optional<SimulatedCluster> cluster;
  simulation.run([&] { test(cluster.emplace(wall_at_start)); });
}

}  // namespace tarry::sim
