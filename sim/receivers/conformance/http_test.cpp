// Shows that the engine's HTTP sink sees the same behaviour from the fake HTTP server as from nginx. The test
// runs against nginx if TARRY_LIVE_RECEIVERS is set, and otherwise against the fake.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <vector>

#include "engine/sinks/http/transfer.hpp"
#include "sim/receivers/conformance/backend.hpp"
#include "sim/receivers/http.hpp"

namespace tarry::sim::receivers {
namespace {

using namespace std::chrono_literals;

/// The record's key chooses the response, by the same rules as in live/nginx.conf.
HttpResponse response_for_key(const Arrival& arrival, int& silent) {
  using enum HttpResponse::Kind;
  const std::string key = arrival.record.key.value_or("");
  if (key == "silent") return {silent++ == 0 ? answer : stay_silent};
  return key == "hang-up" ? HttpResponse{hang_up} : HttpResponse{answer, std::stoi(key)};
}

/// Sends one record with the sink's own code, and describes the outcome.
std::string post(CURLM* multi, const sinks::http::ConnectionPool& pool, const Route& route,
                 const std::string& key, const std::string& value = "v") {
  const sinks::http::Transfer transfer{multi,
                                       pool,
                                       route,
                                       sinks::http::UrlBuilder{route},
                                       {{}, tarry::pack(tarry::Record{.key = key, .value = value})}};
  for (int running = 1; curl_multi_perform(multi, &running) == CURLM_OK && running > 0;)
    curl_multi_poll(multi, nullptr, 0, 100, nullptr);
  int left = 0;
  const CURLcode code = curl_multi_info_read(multi, &left)->data.result;
  long status = 0;
  long connections = 0;
  curl_easy_getinfo(transfer.handle(), CURLINFO_RESPONSE_CODE, &status);
  curl_easy_getinfo(transfer.handle(), CURLINFO_NUM_CONNECTS, &connections);
  return fmt::format("status {}, code {}, {} new connections, wait {} s", status, static_cast<int>(code),
                     connections, transfer.result(code).retry_after / 1s);
}

TEST(ReceiverConformance, AnEndpointKeepsItsConnectionThroughErrorsUntilItHangsUpOrIsSilent) {
  on_backend([] {
    int silent = 0;
    const int port = has_real_receivers()
                         ? real_port("http")
                         : static_cast<int>(open_http_receiver(
                               [&](const Arrival& arrival) { return response_for_key(arrival, silent); },
                               [](const Arrival&) {}));
    const Route route{.from = fmt::format("in-{}", getpid()),
                      .to = fmt::format("http://127.0.0.1:{}/", port),
                      .timeout = 3s};
    const Handle<CURLM, curl_multi_cleanup> multi{curl_multi_init()};
    const sinks::http::ConnectionPool pool = sinks::http::make_connection_pool();
    const auto answer_to = [&](const char* key) { return post(multi.get(), pool, route, key); };
    EXPECT_EQ(answer_to("204"), "status 204, code 0, 1 new connections, wait 0 s");
    EXPECT_EQ(answer_to("307"), "status 307, code 0, 0 new connections, wait 0 s");
    EXPECT_EQ(answer_to("422"), "status 422, code 0, 0 new connections, wait 0 s");
    EXPECT_EQ(answer_to("429"), "status 429, code 0, 0 new connections, wait 1 s");
    EXPECT_EQ(answer_to("503"), "status 503, code 0, 0 new connections, wait 0 s");
    // libcurl tries once more when a connection that it has kept ends without an answer.
    EXPECT_EQ(answer_to("hang-up"), "status 0, code 52, 1 new connections, wait 0 s");
    EXPECT_EQ(answer_to("silent"), "status 204, code 0, 1 new connections, wait 0 s");
    EXPECT_EQ(answer_to("silent"), "status 0, code 28, 0 new connections, wait 0 s");
  });
}

// This is not a conformance test: nginx has lower limits.
TEST(FakeHttpReceiver, DecodesARequestAboveTheParsersDefaultLimits) {
  Simulation{Seed{1}}.run([] {
    std::vector<Arrival> accepted;
    const Port port = open_http_receiver([](const Arrival&) { return HttpResponse{}; },
                                         [&](const Arrival& arrival) { accepted.push_back(arrival); });
    const Route route{
        .from = "in", .to = fmt::format("http://127.0.0.1:{}/", static_cast<int>(port)), .timeout = 3s};
    const Handle<CURLM, curl_multi_cleanup> multi{curl_multi_init()};
    const sinks::http::ConnectionPool pool = sinks::http::make_connection_pool();
    const std::string key(20'000, '\0');
    const std::string value(2'000'000, 'v');
    EXPECT_THAT(post(multi.get(), pool, route, key, value), testing::StartsWith("status 204"));
    ASSERT_EQ(accepted.size(), 1U);
    EXPECT_TRUE(accepted[0].record.key == key);
    EXPECT_TRUE(accepted[0].record.value == value);
  });
}

}  // namespace
}  // namespace tarry::sim::receivers
