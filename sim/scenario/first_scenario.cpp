#include "sim/scenario/first_scenario.hpp"

#include <fmt/core.h>

#include "sim/scenario/print.hpp"

namespace tarry::sim {
namespace {

constexpr std::string_view program_lines =
    R"(# The service under test. It runs in this file's folder, and finds the brokers at localhost:9092.
command = {}
# env = {{ SPRING_PROFILES_ACTIVE = "sim" }}
)";

constexpr std::string_view engine_lines =
    R"(# The subject is Tarry's engine. To test a service of your own, name its command:
# command = ["java", "-jar", "app.jar"]
)";

constexpr std::string_view file_template = R"({subject}instances = 2

# What the service promises. Its own Kafka settings stay its own.
[[route]]
from = {from}
{to}
group = {group}
ordering = "key"                # or "partition", or "none"
# delay = "30s"                 # no output comes sooner than this after its record's timestamp
# guarantee = "exactly-once"    # no output is repeated, whatever the faults

# The routes' topics exist, with 4 partitions each. Declare any other topic that the service needs.
# [[topic]]
# name = "audit"
# partitions = 1

# Each {{id}} becomes a token. An output belongs to the record whose token is in its key, value or headers.
[[workload]]
topic = {from}
records = 200
rate = 10                       # a second, from 10 s on
keys = 20
value = '{{"id": "{{id}}", "key": "{{key}}"}}'
kafka = {{ "topic.metadata.refresh.interval.ms" = 2000 }}    # so that it soon writes to any new partitions
# headers = {{ type = "paid" }}
# outputs = 0                   # for each record: 0 if the service filters these out, 2 or more if it fans out

# `tarry-sim explore --from THIS_FILE` replaces the faults by random ones.
[[fault]]
at = "20s"
kind = "crash"
instance = 1
for = "5s"

[expect]
# Add "integrity" if each output must equal its record. Add "late", with a bound, to limit the lateness.
checks = ["loss", "duplicate", "order", "early", "commit", "exit"]
# late = "500ms"
# command = ["python3", "invariant.py"]    # gets the run's folder, and fails the run by exiting with 1
)";

}  // namespace

std::string first_scenario(const ServiceDescription& service) {
  return fmt::format(
      file_template,
      fmt::arg("subject", service.command.empty()
                              ? std::string{engine_lines}
                              : fmt::format(program_lines, toml_literal(service.command))),
      fmt::arg("from", toml_literal(service.from)),
      fmt::arg("to", service.to.empty()
                         ? "# to = \"out\"                    # a topic, or an http:// or amqp:// URL"
                         : "to = " + toml_literal(service.to)),
      fmt::arg("group", toml_literal(service.group.empty() ? "tarry." + service.from : service.group)));
}

}  // namespace tarry::sim
