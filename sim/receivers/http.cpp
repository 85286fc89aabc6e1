#include "sim/receivers/http.hpp"

#include <fmt/core.h>

#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <optional>
#include <sstream>

#include "sim/base/harness_error.hpp"

namespace tarry::sim::receivers {
namespace {

namespace http = boost::beast::http;
using Request = http::request<http::string_body>;

/// Empty if the client closes the connection before it has sent a whole request.
std::optional<Request> read_request(Socket& socket) {
  http::request_parser<http::string_body> parser;
  parser.eager(true);
  // The defaults are below the sizes that the sink may send.
  parser.header_limit(UINT32_MAX);
  parser.body_limit(UINT64_MAX);
  for (;; socket.await_more()) {
    if (const std::string_view input = socket.received(); !input.empty()) {
      boost::beast::error_code error;
      socket.consume(parser.put(boost::asio::buffer(input.data(), input.size()), error));
      if (error && error != http::error::need_more)
        throw HarnessError{"the HTTP receiver cannot read a request: " + error.message()};
    }
    if (parser.is_done()) return parser.release();
    if (socket.peer_closed()) return std::nullopt;
  }
}

std::optional<std::string> header_of(const Request& request, const char* name) {
  const auto found = request.find(name);
  if (found == request.end()) return std::nullopt;
  return std::string{found->value().data(), found->value().size()};
}

/// Parses a query string such as "trace=a%20b&tag". An item without "=" has a null value.
std::vector<Header> parse_record_headers(const std::string& query) {
  std::vector<Header> headers;
  std::istringstream items{query + '&'};
  for (std::string item; std::getline(items, item, '&');) {
    const std::size_t equals = item.find('=');
    headers.push_back({percent_decoded(item.substr(0, equals)),
                       equals == std::string::npos ? Bytes{} : percent_decoded(item.substr(equals + 1))});
  }
  return headers;
}

Arrival to_arrival(const Request& request, const Process& sender) {
  Arrival arrival{.id = header_of(request, "idempotency-key").value_or(""), .sender = &sender};
  if (const auto key = header_of(request, "tarry-key")) arrival.record.key = percent_decoded(*key);
  if (!header_of(request, "tarry-null-value")) arrival.record.value = request.body();
  if (const auto query = header_of(request, "tarry-headers"))
    arrival.record.headers = parse_record_headers(*query);
  std::ostringstream envelope;
  envelope << request.base();
  arrival.envelope = envelope.str();
  return arrival;
}

std::string format_response(int status) {
  return fmt::format("HTTP/1.1 {} \r\n{}{}{}\r\n", status, status == 429 ? "Retry-After: 1\r\n" : "",
                     status / 100 == 3 ? "Location: /elsewhere\r\n" : "",
                     status == 204 ? "" : "Content-Length: 0\r\n");
}

}  // namespace

Port open_http_receiver(const std::function<HttpResponse(const Arrival&)>& respond,
                        const OnAccepted& accept) {
  using Kind = HttpResponse::Kind;
  return open_port([respond, accept](Socket& socket) {
    while (const std::optional<Request> request = read_request(socket)) {
      const Arrival arrival = to_arrival(*request, socket.client());
      const auto [kind, status] = respond(arrival);
      if (kind == Kind::accept_and_hang_up || (kind == Kind::answer && status / 100 == 2)) accept(arrival);
      while (kind == Kind::stay_silent && !socket.peer_closed()) socket.await();
      if (kind != Kind::answer) return;
      socket.send(format_response(status));
    }
  });
}

}  // namespace tarry::sim::receivers
