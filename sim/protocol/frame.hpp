#pragma once

#include <string>
#include <string_view>

#include "sim/protocol/fields.hpp"

// Kafka's wire protocol. Start here to understand this folder.
//
// A frame is a request or a response on the wire: a length, a header and a message. messages/ has a struct
// for each kind of request, with a constant `api` and a nested `Response`. fields.hpp turns those structs
// into bytes and back, and batch.hpp does the same for the records inside a Produce or a Fetch.
//
// The functions here decode a frame without its length, and encode one with it. They throw MalformedMessage.
namespace tarry::sim::protocol {

inline constexpr std::size_t frame_length_bytes = sizeof(std::int32_t);

/// The part of a request's header that is the same in every version.
struct RequestHeader {
  ApiKey key{};
  Version version = 0;
  std::int32_t correlation_id = 0;
  std::string client_id{};

  static RequestHeader decode(Decoder& in) {
    return {in.read<ApiKey>(), in.read<Version>(), in.read<std::int32_t>(), std::string{in.string()}};
  }
};

namespace detail {

template <typename Request>
Fields fields_of(auto& bytes, Version version) {
  return {bytes, version, version >= Request::api.first_flexible};
}

/// A client must be able to read the header of an ApiVersions response before it knows of any version.
template <typename Request>
constexpr bool response_header_has_tags = Request::api.key != ApiKey{18};

inline Encoder begin_frame() { return std::move(Encoder{}.count(0)); }

inline std::string end_frame(Encoder& out) {
  return out.overwrite(0, static_cast<std::int32_t>(out.written().size() - frame_length_bytes)).finish();
}

}  // namespace detail

/// Decodes what follows the RequestHeader.
template <typename Request>
Request decode_request(Decoder& in, Version version) {
  Fields fields = detail::fields_of<Request>(in, version);
  fields.tags();
  Request request;
  fields.always(request);
  return request;
}

template <typename Request>
std::string encode_response(typename Request::Response response, const RequestHeader& header) {
  Encoder out = detail::begin_frame();
  Fields fields = detail::fields_of<Request>(out.write(header.correlation_id), header.version);
  if (detail::response_header_has_tags<Request>) fields.tags();
  fields.always(response);
  return detail::end_frame(out);
}

template <typename Request>
std::string encode_request(Request request, Version version, std::string_view client_id) {
  Encoder out = detail::begin_frame();
  out.write(Request::api.key).write(version).write(std::int32_t{0}).string(client_id);
  Fields fields = detail::fields_of<Request>(out, version);
  fields.tags();
  fields.always(request);
  return detail::end_frame(out);
}

template <typename Request>
typename Request::Response decode_response(std::string_view frame, Version version) {
  Decoder in{frame};
  in.skip<std::int32_t>();  // The correlation id.
  Fields fields = detail::fields_of<Request>(in, version);
  if (detail::response_header_has_tags<Request>) fields.tags();
  typename Request::Response response;
  fields.always(response);
  if (!in.rest().empty()) throw MalformedMessage{"a response has bytes left over"};
  return response;
}

}  // namespace tarry::sim::protocol
