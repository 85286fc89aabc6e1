#include "engine/program/metrics.hpp"

#include <librdkafka/rdkafka.h>
#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include <array>
#include <limits>
#include <vector>

namespace tarry::program {
namespace {

using prometheus::MetricType;

/// A counter or a gauge, and the field of Stats that holds its value.
struct Metric {
  const char* name;
  MetricType type;
  std::uint64_t Stats::* value;
  const char* help;
};

constexpr std::array metrics{
    Metric{"tarry_delivered_total", MetricType::Counter, &Stats::delivered,
           "Records that the target accepted"},
    Metric{"tarry_retries_total", MetricType::Counter, &Stats::retries,
           "Sends that failed or were taken back, and are made again"},
    Metric{"tarry_dead_letters_total", MetricType::Counter, &Stats::dead_lettered,
           "Records written to the dead-letter topic"},
    Metric{"tarry_dropped_total", MetricType::Counter, &Stats::dropped, "Records given up and dropped"},
    Metric{"tarry_expired_total", MetricType::Counter, &Stats::expired,
           "Offsets that the source deleted before they were read"},
    Metric{"tarry_odd_timestamps_total", MetricType::Counter, &Stats::odd_timestamps,
           "Records with no timestamp, or one over an hour ahead"},
    Metric{"tarry_cancelled_total", MetricType::Counter, &Stats::cancelled,
           "Schedules that were cancelled or replaced"},
    Metric{"tarry_unreadable_total", MetricType::Counter, &Stats::unreadable,
           "Records that were given up because they cannot be scheduled"},
    Metric{"tarry_unmatched_cancels_total", MetricType::Counter, &Stats::unmatched_cancels,
           "Cancels that found no schedule in their own partition"},
    Metric{"tarry_blocked", MetricType::Gauge, &Stats::blocked,
           "Records that were given up on, and wait for an operator"},
    Metric{"tarry_pending", MetricType::Gauge, &Stats::pending, "Schedules that have not ended"},
    Metric{"tarry_lag", MetricType::Gauge, &Stats::lag,
           "Offsets from the first unfinished record to the end, due or not"},
    Metric{"tarry_buffered_bytes", MetricType::Gauge, &Stats::buffered_bytes,
           "Memory of the records held, without the prefetch"},
    Metric{"tarry_partitions", MetricType::Gauge, &Stats::partitions, "Partitions that this instance owns"},
    Metric{"tarry_stalled_partitions", MetricType::Gauge, &Stats::stalled_partitions,
           "Partitions that have work due and have not advanced for 30 s"},
};

double in_seconds(Duration length) { return std::chrono::duration<double>{length}.count(); }

prometheus::ClientMetric& add_series(prometheus::MetricFamily& family, const std::string& route) {
  prometheus::ClientMetric& series = family.metric.emplace_back();
  series.label = {{"route", route}};
  return series;
}

prometheus::MetricFamily lateness_histogram(const StatsByRoute& routes) {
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

prometheus::MetricFamily gauge(const char* name, const char* help, const StatsByRoute& routes,
                               auto value_of) {
  prometheus::MetricFamily family{name, help, MetricType::Gauge, {}};
  for (const auto& [route, stats] : routes) add_series(family, route).gauge.value = value_of(stats);
  return family;
}

prometheus::MetricFamily build_info() {
  prometheus::MetricFamily family{
      "tarry_build_info", "Always 1, with the versions as labels", MetricType::Gauge, {}};
  prometheus::ClientMetric& series = family.metric.emplace_back();
  series.label = {{"version", TARRY_VERSION}, {"librdkafka", rd_kafka_version_str()}};
  series.gauge.value = 1;
  return family;
}

}  // namespace

std::string format_metrics(const StatsByRoute& routes) {
  std::vector<prometheus::MetricFamily> families{
      build_info(), lateness_histogram(routes),
      gauge("tarry_oldest_overdue_seconds", "For how long the oldest unfinished record has been due", routes,
            [](const Stats& stats) { return in_seconds(stats.oldest_overdue); }),
      gauge("tarry_paused", "1 while an operator has paused the route", routes,
            [](const Stats& stats) { return stats.paused ? 1 : 0; })};
  for (const Metric& metric : metrics) {
    families.push_back({metric.name, metric.help, metric.type, {}});
    for (const auto& [route, stats] : routes) {
      prometheus::ClientMetric& series = add_series(families.back(), route);
      series.counter.value = series.gauge.value = static_cast<double>(stats.*metric.value);
    }
  }
  return prometheus::TextSerializer{}.Serialize(families);
}

}  // namespace tarry::program
