// A command for the live tests: rabbit-tool PORT bind|unbind|drain|headers NAME
//
// `bind` and `unbind` declare a queue and an exchange called NAME, and add or remove the binding between
// them. `drain` empties the queue, and prints each message's id, routing key and body. `headers`
// empties it too, and prints the names of the headers.

#include <iostream>
#include <vector>

#include "sim/receivers/conformance/rabbit_client.hpp"

int main(int count, char** values) try {
  const std::vector<std::string> arguments{values, values + count};
  tarry::sim::receivers::RabbitClient client{std::stoi(arguments.at(1))};
  const std::string& name = arguments.at(3);
  if (arguments[2].ends_with("bind")) {
    client.declare(name);
    client.bind(name, arguments[2] == "bind");
    return 0;
  }
  while (const auto taken = client.take(name)) {
    if (arguments[2] == "headers") {
      for (const std::string& header : taken->header_names) std::cout << header << '\n';
      continue;
    }
    std::cout << taken->arrival.id << ' ' << taken->routing_key << ' '
              << taken->arrival.record.value.value_or("") << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
