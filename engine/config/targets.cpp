#include "engine/config/targets.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "engine/base/target.hpp"
#include "engine/base/text.hpp"
#include "engine/config/validate.hpp"
#include "engine/sinks/amqp/validate.hpp"
#include "engine/sinks/http/validate.hpp"

namespace tarry::config {
namespace {

using namespace std::chrono_literals;

constexpr int max_window = 65'536;
constexpr std::string_view scheme_end = "://";

std::string read_to(const Reader& value, bool for_simulation) {
  const std::string written = with_lower_case_scheme(trim(value.as_written()));
  const Route url_route{.to = written};
  // A simulation has one cluster, so the topic gets the name that MirrorMaker would give it there.
  if (const auto cluster = target_cluster(url_route); cluster && for_simulation)
    return *cluster + '.' + target_topic({.to = with_lower_case_scheme(trim(value.text()))});
  if (!for_simulation || !has_url_target(url_route)) return std::string{trim(value.text())};
  if (written.find("${") == std::string::npos) value.locate([&] { check_target(url_route); });
  return target_of(url_route) == Target::amqp ? "amqp://peer" : "http://peer";
}

void read_amqp(const Reader& table, Amqp& amqp, bool for_simulation) {
  table.expect_keys({"exchange", "routing_key", "window", "content_type"});
  if (const auto value = table.find("content_type"); value && !for_simulation)
    amqp.content_type = trim(value->text());
  if (const auto value = table.find("exchange")) amqp.exchange = value->text();
  if (const auto value = table.find("routing_key")) amqp.routing_key = value->text();
  if (const auto value = table.find("window")) amqp.window = static_cast<int>(value->integer(1, max_window));
}

void read_http(const Reader& table, Http& http, bool for_simulation) {
  table.expect_keys({"headers", "proxy", "path", "forward_headers", "success"});
  if (for_simulation) return;
  if (const auto value = table.find("path")) http.path = trim(value->text());
  for (const Reader& name : table.list("forward_headers"))
    http.forward_headers.emplace_back(trim(name.text()));
  for (const Reader& status : table.list("success"))
    http.success.push_back(static_cast<int>(status.integer(200, 599)));
  if (const auto value = table.find("proxy")) http.proxy = trim(value->text());
  if (const auto headers = table.find("headers")) {
    for (const Reader& header : headers->entries()) http.headers[header.key()] = trim(header.text());
  }
}

void read_tls(const Reader& table, Tls& tls, bool for_simulation) {
  table.expect_keys({"ca", "certificate", "key"});
  if (for_simulation) return;
  if (const auto value = table.find("ca")) tls.ca = value->text();
  if (const auto value = table.find("certificate")) tls.certificate = value->text();
  if (const auto value = table.find("key")) tls.key = value->text();
}

void check_tls(const Route& route) {
  const Tls& tls = route.tls;
  if (tls == Tls{}) return;
  if (!route.to.starts_with("amqps:") && !route.to.starts_with("https:")) {
    throw ConfigError{"`tls` is for an amqps:// or https:// target; Kafka's TLS is set under [kafka]"};
  }
  if (tls.certificate.empty() != tls.key.empty())
    throw ConfigError{"tls needs both certificate and key, or neither"};
  for (const auto& [key, file] :
       {std::pair{"ca", tls.ca}, {"certificate", tls.certificate}, {"key", tls.key}}) {
    // The message does not quote the setting, because a user may have pasted the private key into it.
    if (!file.empty() && std::ifstream{file}.peek() == EOF)
      throw ConfigError{fmt::format("tls.{} does not name a file that can be read", key)};
  }
}

}  // namespace

std::string with_lower_case_scheme(std::string_view to) {
  const std::size_t colon = to.find(':');
  return colon == std::string_view::npos ? std::string{to}
                                         : lower_case(to.substr(0, colon)).append(to.substr(colon));
}

void read_target(const Reader& table, Route& route, bool for_simulation) {
  route.to = read_to(table.at("to"), for_simulation);
  if (const auto value = table.find("timeout")) route.timeout = value->duration();
  if (const auto value = table.find("amqp")) read_amqp(*value, route.amqp, for_simulation);
  if (const auto value = table.find("http")) read_http(*value, route.http, for_simulation);
  if (const auto value = table.find("tls")) read_tls(*value, route.tls, for_simulation);
}

void check_target(const Route& route) {
  const Target target = target_of(route);
  if (const std::optional<std::string> cluster = target_cluster(route)) {
    // The message does not quote the target, which may be an address with a password.
    if (cluster->empty() || cluster->find_first_not_of(topic_name_characters) != std::string::npos ||
        target_topic(route).empty())
      throw ConfigError{
          "expected kafka://CLUSTER/TOPIC, where a table [clusters.CLUSTER] has the brokers' addresses"};
    check_topic_name(target_topic(route));
  } else if (target == Target::kafka) {
    // A topic name has no colon, so this is a mistyped URL. Only its scheme is quoted, because the rest may
    // hold a password.
    if (const std::size_t colon = route.to.find(':'); colon != std::string::npos) {
      const Names kinds{"amqp://", "amqps://", "http://", "https://", "kafka://", "handler:"};
      const std::string kind =
          route.to.substr(0, colon + (route.to.find(scheme_end) == colon ? scheme_end.size() : 1));
      throw ConfigError{
          fmt::format("no kind of target begins with {}{}", quote(kind), suggestion_or_list(kind, kinds))};
    }
    check_topic_name(route.to);
  }
  if (const std::optional<std::string> name = handler_name(route)) {
    if (name->empty()) throw ConfigError{R"(the target "handler:" lacks the handler's name)"};
    check_identifier(*name, "handler name");
  }
  if (target == Target::amqp) sinks::amqp::check_target(route);
  if (target == Target::http) sinks::http::check_target(route);

  if (!has_url_target(route) && route.timeout != Route{}.timeout)
    throw RouteKeyError{"timeout", "`timeout` is for a target that is a URL"};
  if (route.timeout < 10ms || route.timeout > 1h)
    throw RouteKeyError{"timeout", "timeout must be from 10ms to 1h"};
  if (route.amqp.window < 1 || route.amqp.window > max_window)
    throw ConfigError{fmt::format("window must be from 1 to {}", max_window)};
  check_tls(route);
}

}  // namespace tarry::config
