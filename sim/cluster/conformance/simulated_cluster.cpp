// The TestCluster that runs in a simulation.

#include <optional>
#include <thread>
#include <utility>

#include "sim/cluster/cluster.hpp"
#include "sim/cluster/conformance/test_cluster.hpp"
#include "sim/runtime/simulation.hpp"

namespace tarry::sim {
namespace {

using namespace std::chrono_literals;

class SimulatedConnection final : public BrokerConnection {
 public:
  SimulatedConnection(Process& client, Port port) : socket_{&Simulation::current().network().open(&client)} {
    socket_->connect(port);
    while (socket_->readiness() == 0) socket_->await();
  }

  void send(const std::string& frame) override { socket_->send(frame); }
  bool has_reply() override { return !socket_->received().empty(); }
  bool is_closed_by_broker() override { return socket_->peer_closed(); }

  std::string receive() override {
    while (!has_reply()) socket_->await();
    // The simulated brokers send each frame whole.
    std::string frame{socket_->received().substr(protocol::frame_size_bytes)};
    socket_->consume(socket_->received().size());
    return frame;
  }

 private:
  Socket* socket_;
};

class SimulatedCluster final : public TestCluster {
 public:
  explicit SimulatedCluster(std::set<BrokerFeature> without)
      : cluster_{{3, {{topic, 1, 3}}, {group}, std::move(without)}, observer_, observer_} {}

  std::unique_ptr<BrokerConnection> connect(BrokerId broker) override {
    return std::make_unique<SimulatedConnection>(*client_, cluster_.port(broker));
  }
  void grow(std::int32_t partitions) override { cluster_.grow(topic, partitions); }
  void stop(BrokerId broker) override { cluster_.stop_broker(broker, true); }
  void start(BrokerId broker) override { cluster_.start_broker(broker); }
  void wait_for_delivery() override { std::this_thread::sleep_for(1ms); }

 private:
  struct NullObserver final : BrokerObserver, ObstacleObserver {
  } observer_;
  Cluster cluster_;
  Process* client_ = &Simulation::current().add_process(Simulation::current().add_host("client"));
};

}  // namespace

void with_simulated_cluster(std::set<BrokerFeature> without, const std::function<void(TestCluster&)>& body) {
  Simulation simulation{Seed{1}};
  std::optional<SimulatedCluster> cluster;
  simulation.run([&] { body(cluster.emplace(std::move(without))); });
}

}  // namespace tarry::sim
