#include "sim/protocol/protocol.hpp"

#include <fmt/core.h>

#include <optional>

#include "sim/protocol/transaction.hpp"

namespace tarry::sim::protocol {
namespace {

std::optional<std::int16_t> pinned_version(Api api) {
  if (api == Api::txn_offset_commit) return txn_offset_commit_version;
  for (const auto& [pinned_api, version] : pinned_versions) {
    if (pinned_api == api) return version;
  }
  return std::nullopt;
}

}  // namespace

Request Request::make(Api api, std::string body) {
  return {.api = api, .version = pinned_version(api).value_or(0), .body = std::move(body)};
}

Request Request::decode(std::string_view frame) {
  Decoder in{frame};
  Request request{in.read<Api>(), in.read<std::int16_t>(), in.read<std::int32_t>(), std::string{in.string()},
                  std::string{in.rest()}};
  const bool stable_fetch = request.api == Api::offset_fetch && request.version == StableOffsetFetch::version;
  if (!stable_fetch && request.version != pinned_version(request.api).value_or(request.version)) {
    throw HarnessError{
        fmt::format("a client sent version {} of Kafka request {}, which the simulator does not read",
                    request.version, static_cast<int>(request.api))};
  }
  return request;
}

std::string Request::encode() const {
  const std::size_t size = sizeof api + sizeof version + sizeof correlation_id + sizeof(std::int16_t) +
                           client_id.size() + body.size();
  return Encoder{}
      .count(size)
      .write(api)
      .write(version)
      .write(correlation_id)
      .string(client_id)
      .raw(body)
      .finish();
}

std::string frame_reply(const Request& request, const Reply& reply) {
  return Encoder{}
      .count(sizeof request.correlation_id + reply.size())
      .write(request.correlation_id)
      .raw(reply)
      .finish();
}

}  // namespace tarry::sim::protocol
