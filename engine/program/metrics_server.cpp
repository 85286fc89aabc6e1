#include "engine/program/metrics_server.hpp"

#include <CivetServer.h>
#include <fmt/core.h>

#include <optional>

#include "engine/program/metrics.hpp"

namespace tarry::program {
namespace {

// A route whose stats are older than this has a stuck thread. No blocking call to the brokers takes this
// long.
constexpr Duration max_stats_age = std::chrono::seconds{90};

bool respond(mg_connection* connection, int status, const std::string& body) {
  const bool is_head = std::string_view{mg_get_request_info(connection)->request_method} == "HEAD";
  const std::string response = fmt::format(
      "HTTP/1.1 {} {}\r\nContent-Type: text/plain; version=0.0.4; charset=utf-8\r\nContent-Length: "
      "{}\r\nConnection: close\r\n\r\n{}",
      status, mg_get_response_code_text(connection, status), body.size(), is_head ? "" : body);
  mg_write(connection, response.data(), response.size());
  return true;
}

/// Responds with 200 if every route is healthy, and otherwise with 503 and a line for each unhealthy route.
bool respond_to_health_check(mg_connection* connection, const StatsByRoute& routes, const char* problem,
                             auto is_healthy) {
  std::string failing;
  for (const auto& [route, stats] : routes) {
    if (!is_healthy(stats)) failing += fmt::format("{}: {}\n", route, problem);
  }
  return failing.empty() ? respond(connection, 200, "ok\n") : respond(connection, 503, failing);
}

}  // namespace

class MetricsServer::Server final : public CivetHandler {
 public:
  Server(const Config& config, const Engine& engine) : engine_{&engine} {
    try {
      http_.emplace(std::vector<std::string>{"listening_ports", config.metrics, "num_threads", "4",
                                             "request_timeout_ms", "3000"});
      http_->addHandler("/", this);
    } catch (const CivetException&) {
      throw ConfigError{fmt::format("cannot listen on {} for metrics: it is in use, or is not this machine's",
                                    config.metrics)};
    }
  }

  bool handleHead(CivetServer* server, mg_connection* connection) override {
    return handleGet(server, connection);
  }

  bool handleGet(CivetServer* /*server*/, mg_connection* connection) override {
    const StatsByRoute routes = engine_->stats();
    const std::string_view path = mg_get_request_info(connection)->local_uri;
    if (path == "/metrics") return respond(connection, 200, format_metrics(routes));
    if (path == "/readyz")
      return respond_to_health_check(connection, routes, "not in its group, or has yet to read its commands",
                                     [](const Stats& stats) { return stats.ready; });
    if (path != "/healthz") return respond(connection, 404, "There are /metrics, /healthz and /readyz.\n");
    return respond_to_health_check(connection, routes, "its thread is stuck",
                                   [](const Stats& stats) { return stats.age < max_stats_age; });
  }

 private:
  const Engine* engine_;
  std::optional<CivetServer> http_;
};

MetricsServer::MetricsServer(const Config& config, const Engine& engine)
    : server_{std::make_unique<Server>(config, engine)} {}

MetricsServer::~MetricsServer() = default;

}  // namespace tarry::program
