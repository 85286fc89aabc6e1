#include "engine/program/metrics_server.hpp"

#include <CivetServer.h>
#include <fmt/core.h>
#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <optional>

namespace tarry::program {
namespace {

using prometheus::MetricType;
using Routes = std::map<std::string, Stats>;

// Longer than any call to the brokers that a route's thread waits for.
constexpr Duration longest_silence = std::chrono::seconds{90};

struct Figure {
  const char* name;
  MetricType type;
  std::uint64_t Stats::* value;
  const char* help;
};

constexpr std::array figures{
    Figure{"tarry_delivered_total", MetricType::Counter, &Stats::delivered,
           "Records that the target accepted"},
    Figure{"tarry_retries_total", MetricType::Counter, &Stats::retries,
           "Sends that failed or were taken back, and are made again"},
    Figure{"tarry_dead_letters_total", MetricType::Counter, &Stats::dead_lettered,
           "Records written to the dead-letter topic"},
    Figure{"tarry_dropped_total", MetricType::Counter, &Stats::dropped, "Records given up and dropped"},
    Figure{"tarry_expired_total", MetricType::Counter, &Stats::expired,
           "Offsets that the source deleted before they were read"},
    Figure{"tarry_odd_timestamps_total", MetricType::Counter, &Stats::odd_timestamps,
           "Records with no timestamp, or one over an hour ahead"},
    Figure{"tarry_cancelled_total", MetricType::Counter, &Stats::cancelled,
           "Schedules that were cancelled or replaced"},
    Figure{"tarry_unreadable_total", MetricType::Counter, &Stats::unreadable,
           "Records that were given up because they cannot be scheduled"},
    Figure{"tarry_pending", MetricType::Gauge, &Stats::pending, "Schedules that have not ended"},
    Figure{"tarry_lag", MetricType::Gauge, &Stats::lag,
           "Offsets from the first unfinished record to the end, due or not"},
    Figure{"tarry_buffered_bytes", MetricType::Gauge, &Stats::buffered_bytes,
           "Memory of the records held, without the prefetch"},
    Figure{"tarry_partitions", MetricType::Gauge, &Stats::partitions, "Partitions that this instance owns"},
    Figure{"tarry_stalled_partitions", MetricType::Gauge, &Stats::stalled_partitions,
           "Partitions that have work due and have not advanced for 30 s"},
};

double in_seconds(Duration length) { return std::chrono::duration<double>{length}.count(); }

prometheus::ClientMetric& add_series(prometheus::MetricFamily& family, const std::string& route) {
  prometheus::ClientMetric& series = family.metric.emplace_back();
  series.label = {{"route", route}};
  return series;
}

prometheus::MetricFamily lateness_of(const Routes& routes) {
  prometheus::MetricFamily family{
      "tarry_lateness_seconds", "From a record's due time to its acknowledgement", MetricType::Histogram, {}};
  for (const auto& [route, stats] : routes) {
    auto& histogram = add_series(family, route).histogram;
    histogram.sample_sum = stats.lateness.total.count();
    for (std::size_t i = 0; i < stats.lateness.counts.size(); ++i) {
      const double bound = i < Lateness::bounds.size() ? in_seconds(Lateness::bounds.at(i))
                                                       : std::numeric_limits<double>::infinity();
      histogram.bucket.push_back({histogram.sample_count += stats.lateness.counts.at(i), bound});
    }
  }
  return family;
}

std::string exposition(const Routes& routes) {
  std::vector<prometheus::MetricFamily> families{lateness_of(routes)};
  for (const Figure& figure : figures) {
    families.push_back({figure.name, figure.help, figure.type, {}});
    for (const auto& [route, stats] : routes) {
      prometheus::ClientMetric& series = add_series(families.back(), route);
      series.counter.value = series.gauge.value = static_cast<double>(stats.*figure.value);
    }
  }
  return prometheus::TextSerializer{}.Serialize(families);
}

bool answer(mg_connection* connection, int status, const std::string& body) {
  const std::string response = fmt::format(
      "HTTP/1.1 {} {}\r\nContent-Type: text/plain; version=0.0.4; charset=utf-8\r\nContent-Length: "
      "{}\r\nConnection: close\r\n\r\n{}",
      status, mg_get_response_code_text(connection, status), body.size(), body);
  mg_write(connection, response.data(), response.size());
  return true;
}

/// 200, or 503 with the routes that fail.
bool answer_probe(mg_connection* connection, const Routes& routes, const char* trouble, auto holds) {
  std::string failing;
  for (const auto& [route, stats] : routes) {
    if (!holds(stats)) failing += fmt::format("{}: {}\n", route, trouble);
  }
  return failing.empty() ? answer(connection, 200, "ok\n") : answer(connection, 503, failing);
}

}  // namespace

class MetricsServer::Server final : public CivetHandler {
 public:
  Server(const Config& config, const Engine& engine) : engine_{&engine}, routes_{config.routes} {
    try {
      http_.emplace(std::vector<std::string>{"listening_ports", config.metrics, "num_threads", "4",
                                             "request_timeout_ms", "3000"});
      http_->addHandler("/", this);
    } catch (const CivetException&) {
      throw ConfigError{fmt::format("cannot listen on {} for metrics: it is in use, or is not this machine's",
                                    config.metrics)};
    }
  }

  bool handleGet(CivetServer* /*server*/, mg_connection* connection) override {
    Routes routes;
    for (const Route& route : routes_) routes[route.name] = engine_->stats(route.name);
    const std::string_view path = mg_get_request_info(connection)->local_uri;
    if (path == "/metrics") return answer(connection, 200, exposition(routes));
    if (path == "/readyz")
      return answer_probe(connection, routes, "not in its group",
                          [](const Stats& stats) { return stats.ready; });
    if (path != "/healthz") return answer(connection, 404, "There are /metrics, /healthz and /readyz.\n");
    return answer_probe(connection, routes, "its thread is stuck",
                        [](const Stats& stats) { return stats.age < longest_silence; });
  }

 private:
  const Engine* engine_;
  std::vector<Route> routes_;
  std::optional<CivetServer> http_;
};

MetricsServer::MetricsServer(const Config& config, const Engine& engine)
    : server_{std::make_unique<Server>(config, engine)} {}

MetricsServer::~MetricsServer() = default;

}  // namespace tarry::program
