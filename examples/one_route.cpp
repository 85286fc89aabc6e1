// The smallest program that uses the engine. `one-route BROKERS` delays each record of the topic "delay-30m"
// by 30 minutes and forwards it to "orders-expired", until the program is killed.

#include <iostream>
#include <tarry/engine.hpp>

int main(int argc, char** argv) {
  using namespace std::chrono_literals;
  try {
    tarry::Engine engine{argc > 1 ? argv[1] : "localhost:9092"};
    engine.route({.from = "delay-30m", .to = "orders-expired", .delay = 30min});
    engine.run();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
