#include "sim/receivers/http.hpp"

#include <fmt/core.h>

#include <map>
#include <optional>
#include <sstream>

#include "engine/base/text.hpp"

namespace tarry::sim::receivers {
namespace {

using Fields = std::map<std::string, std::string>;

/// False if the connection ends first.
bool await(Socket& socket, auto holds) {
  while (!holds() && !socket.peer_closed()) socket.await();
  return holds();
}

Fields parse_fields(const std::string& head) {
  Fields fields;
  std::istringstream lines{head};
  for (std::string line; std::getline(lines, line);) {
    line.pop_back();  // The carriage return.
    const std::size_t colon = line.find(':');
    if (colon != std::string::npos) fields[lower_case(line.substr(0, colon))] = trim(line.substr(colon + 1));
  }
  return fields;
}

Record to_record(Fields fields, std::string_view body) {
  Record record;
  if (fields.contains("tarry-key")) record.key = percent_decoded(fields["tarry-key"]);
  if (!fields.contains("tarry-null-value")) record.value = body;
  std::istringstream list{fields.contains("tarry-headers") ? fields["tarry-headers"] + '&' : ""};
  for (std::string item; std::getline(list, item, '&');) {
    const std::size_t equals = item.find('=');
    record.headers.push_back(
        {percent_decoded(item.substr(0, equals)),
         equals == std::string::npos ? Bytes{} : percent_decoded(item.substr(equals + 1))});
  }
  return record;
}

std::optional<Arrival> read_request(Socket& socket) {
  constexpr std::string_view blank_line = "\r\n\r\n";
  if (!await(socket, [&] { return socket.received().find(blank_line) != std::string_view::npos; }))
    return std::nullopt;
  const std::size_t head_size = socket.received().find(blank_line) + blank_line.size();
  Fields fields = parse_fields(std::string{socket.received().substr(0, head_size)});
  const std::size_t body_size = std::stoul('0' + fields["content-length"]);
  if (!await(socket, [&] { return socket.received().size() >= head_size + body_size; })) return std::nullopt;
  Arrival arrival{to_record(fields, socket.received().substr(head_size, body_size)),
                  fields["idempotency-key"], &socket.client()};
  socket.consume(head_size + body_size);
  return arrival;
}

std::string response(int status) {
  return fmt::format("HTTP/1.1 {} \r\n{}{}{}\r\n", status, status == 429 ? "Retry-After: 1\r\n" : "",
                     status / 100 == 3 ? "Location: /elsewhere\r\n" : "",
                     status == 204 ? "" : "Content-Length: 0\r\n");
}

}  // namespace

Port open_http_receiver(const std::function<HttpResponse(const Arrival&)>& react, const Accept& accept) {
  using Kind = HttpResponse::Kind;
  return open_port([react, accept](Socket& socket) {
    while (const std::optional<Arrival> arrival = read_request(socket)) {
      const auto [kind, status] = react(*arrival);
      if (kind == Kind::accept_and_hang_up || (kind == Kind::answer && status / 100 == 2)) accept(*arrival);
      if (kind == Kind::stay_silent) await(socket, [] { return false; });
      if (kind != Kind::answer) return;
      socket.send(response(status));
    }
  });
}

}  // namespace tarry::sim::receivers
