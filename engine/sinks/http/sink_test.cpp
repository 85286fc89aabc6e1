#include "engine/sinks/http/sink.hpp"

#include <CivetServer.h>
#include <gmock/gmock.h>

#include <latch>
#include <map>
#include <mutex>

#include "engine/sinks/encoding_error.hpp"
#include "engine/testing/sink_driver.hpp"

namespace tarry::sinks::http {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;
using core::SendOutcome;
using testing::HasSubstr;

/// Runs an HTTP server on the loopback interface, and records the requests that it receives.
class HttpSinkTest : public testing::Test, CivetHandler {
 protected:
  struct Request {
    std::string path;
    std::multimap<std::string, std::string> headers;
    std::string body;
    int client_port;
  };

  HttpSinkTest() { server.addHandler("", this); }

  std::vector<Request> requests() {
    const std::lock_guard lock{mutex};
    return received;
  }

  /// The server echoes a body that is itself an HTTP response, so a record can choose its response.
  static Record record_answered_with(const std::string& status, const std::string& headers = "") {
    return {.value = "HTTP/1.1 " + status + "\r\n" + headers + "Content-Length: 3\r\n\r\nwhy"};
  }

  std::mutex mutex;
  std::vector<Request> received;
  std::function<void()> before_response = [] {};
  CivetServer server{{"listening_ports", "127.0.0.1:0", "num_threads", "8", "enable_keep_alive", "yes",
                      "keep_alive_timeout_ms", "60000"}};
  std::string address = "http://127.0.0.1:" + std::to_string(server.getListeningPorts().at(0));
  Route route{.from = "in", .to = address + "/records", .timeout = 1min};

 private:
  bool handlePost(CivetServer* /*server*/, mg_connection* connection) override {
    const mg_request_info& info = *mg_get_request_info(connection);
    Request request{info.request_uri, {}, CivetServer::getPostData(connection), info.remote_port};
    for (const auto& [name, value] : std::span{info.http_headers, static_cast<std::size_t>(info.num_headers)})
      request.headers.emplace(name, value);
    const std::string response =
        request.body.starts_with("HTTP/") ? request.body : "HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n";
    {
      const std::lock_guard lock{mutex};
      received.push_back(std::move(request));
    }
    before_response();
    mg_write(connection, response.data(), response.size());
    return true;
  }
};

TEST_F(HttpSinkTest, ARecordCannotInjectAHeaderOrChangeTheUrl) {
  route.http.headers = {{"Authorization", "Bearer t"}, {"content-type", "application/json"}};
  const Record record{{7},
                      WallTime{1500ms},
                      "k\r\nEvil: 1/../?",
                      "\0\xFF"s,
                      {{"Authorization", "forged"}, {"a b", "x&y=\n"}, {"a b", std::nullopt}, {"", ""}}};
  EXPECT_EQ(SinkDriver<Sink>{route}.result_of(record).outcome, SendOutcome::accepted);
  const Request request = requests().at(0);
  EXPECT_EQ(request.path, "/records");
  EXPECT_EQ(request.body, "\0\xFF"s);
  EXPECT_EQ(request.headers, (std::multimap<std::string, std::string>{
                                 {"Accept", "*/*"},
                                 {"Authorization", "Bearer t"},
                                 {"Content-Length", "2"},
                                 {"content-type", "application/json"},
                                 {"Host", address.substr(7)},
                                 {"Idempotency-Key", "in/3/7@0"},
                                 {"tarry-headers", "Authorization=forged&a%20b=x%26y%3D%0A&a%20b&="},
                                 {"tarry-key", "k%0D%0AEvil%3A%201%2F..%2F%3F"},
                                 {"tarry-source", "in/3/7"},
                                 {"tarry-timestamp", "1500"},
                                 {"User-Agent", "tarry/" TARRY_VERSION},
                             }));
}

TEST_F(HttpSinkTest, EachStatusHasItsOutcomeOnOneConnectionAndNoRedirectIsFollowed) {
  const std::map<SendOutcome, std::vector<int>> statuses{
      {SendOutcome::accepted, {200, 201, 202, 299}},
      {SendOutcome::deferred, {401, 403, 407, 429}},
      {SendOutcome::failed, {301, 307, 404, 405, 408, 409, 410, 415, 421, 425, 500, 503}},
      {SendOutcome::refused, {400, 413, 422, 431}},
  };
  SinkDriver<Sink> driver{route};
  for (const auto& [outcome, all] : statuses) {
    for (const int status : all) {
      EXPECT_EQ(
          driver.result_of(record_answered_with(std::to_string(status) + " X", "Location: /elsewhere\r\n"))
              .outcome,
          outcome)
          << status;
    }
  }
  EXPECT_EQ(driver.result_of(record_answered_with("422 X")).reason, "HTTP 422: why");
  EXPECT_EQ(driver.result_of(record_answered_with("413 X", "Retry-After: 0\r\n")).outcome,
            SendOutcome::deferred);
  EXPECT_EQ(requests().size(), 26);
  EXPECT_THAT(requests(),
              testing::Each(testing::Field(&Request::client_port, requests().front().client_port)));
}

TEST_F(HttpSinkTest, RetryAfterIsSecondsOrADateAndAnHourAtMost) {
  SinkDriver<Sink> driver{route};
  const auto retry_after_for = [&](const std::string& value) {
    return driver.result_of(record_answered_with("429 X", "Retry-After: " + value + "\r\n")).retry_after;
  };
  EXPECT_EQ(retry_after_for("120"), 120s);
  EXPECT_EQ(retry_after_for("Fri, 31 Dec 2100 23:59:59 GMT"), 1h);
  EXPECT_EQ(retry_after_for("Fri, 31 Dec 1999 23:59:59 GMT"), 0s);
  EXPECT_EQ(retry_after_for("soon"), 0s);
}

TEST_F(HttpSinkTest, RequestsRunConcurrently) {
  const auto together = std::make_shared<std::latch>(6);
  before_response = [together] { together->arrive_and_wait(); };
  SinkDriver<Sink> driver{route};
  for (int offset = 0; offset < 6; ++offset) driver.send({.offset = {offset}});
  EXPECT_THAT(driver.results(6),
              testing::Each(testing::Field(&core::SendResult::outcome, SendOutcome::accepted)));
}

TEST_F(HttpSinkTest, AMissingStatusTimesOutButAnUnfinishedBodyAfter200IsAccepted) {
  route.timeout = 2s;
  SinkDriver<Sink> driver{route};
  driver.send({.offset = {0}, .value = "HTTP/1.1 100 Continue\r\n\r\n"});
  driver.send({.offset = {1}, .value = "HTTP/1.1 200 OK\r\nContent-Length: 10\r\n\r\n"});
  const std::vector<core::SendResult> results = driver.results(2);
  EXPECT_THAT(results[0].reason, HasSubstr("timed out"));
  EXPECT_EQ(results[0].outcome, SendOutcome::failed);
  EXPECT_EQ(results[1].outcome, SendOutcome::accepted);
}

TEST_F(HttpSinkTest, AKeyTooLargeForAHeaderIsRefusedWithTheReason) {
  const core::SendResult result = SinkDriver<Sink>{route}.result_of({.key = std::string(30'000, '\0')});
  EXPECT_EQ(result.outcome, SendOutcome::refused);
  EXPECT_THAT(result.reason, HasSubstr("the limit is 65536"));
  EXPECT_TRUE(requests().empty());
}

TEST_F(HttpSinkTest, ARecordIsNotSentWithoutHeadersThatCannotBeParsed) {
  EXPECT_EQ(SinkDriver<Sink>{route}.result_of({.has_damaged_headers = true}).outcome, SendOutcome::refused);
  EXPECT_TRUE(requests().empty());
}

TEST_F(HttpSinkTest, NoConnectionThatWasOpenAtATimeoutIsUsedAgain) {
  route.timeout = 1s;
  const auto together = std::make_shared<std::latch>(2);
  before_response = [together] {
    if (!together->try_wait()) together->arrive_and_wait();
  };
  SinkDriver<Sink> driver{route};
  driver.send({.offset = {0}, .value = "HTTP/1.1 100 Continue\r\n\r\n"});
  driver.send({.offset = {1}});
  ASSERT_THAT(driver.results(2).at(0).reason, HasSubstr("timed out"));
  ASSERT_EQ(driver.result_of({.offset = {2}}).outcome, SendOutcome::accepted);
  const std::vector<Request> all = requests();
  EXPECT_THAT(all.at(2).client_port, testing::Not(testing::AnyOf(all[0].client_port, all[1].client_port)));
}

TEST_F(HttpSinkTest, APathTakesAKeyAsOneSegmentAndRefusesOneThatCannotBe) {
  route.to = "http://host/api/?token=t";
  route.http.path = "/orders/{key}?from={header:h}";
  const UrlBuilder urls{route};
  EXPECT_EQ(urls.build(send_of({.key = "../a?b#c\r\n%2e", .headers = {{"h", "x&y=z"}}})),
            "http://host/api/orders/..%2Fa%3Fb%23c%0D%0A%252e?from=x%26y%3Dz&token=t");
  for (const Bytes& key : {Bytes{}, Bytes{""}, Bytes{"."}, Bytes{".."}, Bytes{std::string(9000, 'k')}})
    EXPECT_THROW(std::ignore = urls.build(send_of({.key = key})), EncodingError);
  for (const char* path : {"orders", "{key}", "/a b", "/a#b", "/{value}"}) {
    route.http.path = path;
    EXPECT_THROW(UrlBuilder{route}, ConfigError) << path;
  }
}

TEST_F(HttpSinkTest, ForwardsOnlyTheNamedHeadersAndCountsTheNamedStatusesAsSuccess) {
  route.http = {.path = "/{key}", .forward_headers = {"traceparent", "absent"}, .success = {409}};
  Record record = record_answered_with("409 X");
  record.key = "k";
  record.headers = {{"traceparent", "old"}, {"TraceParent", "00\r\nEvil: 1"}, {"other", "x"}};
  EXPECT_EQ(SinkDriver<Sink>{route}.result_of(record).outcome, SendOutcome::accepted);
  const Request request = requests().at(0);
  EXPECT_EQ(request.path, "/records/k");
  EXPECT_THAT(request.headers, testing::Contains(testing::Pair("traceparent", "00%0D%0AEvil: 1")));
  for (const char* name : {"Evil", "other", "absent"}) EXPECT_FALSE(request.headers.contains(name)) << name;
}

}  // namespace
}  // namespace tarry::sinks::http
