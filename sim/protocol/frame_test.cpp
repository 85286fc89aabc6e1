#include "sim/protocol/frame.hpp"

#include <gtest/gtest.h>

#include "sim/protocol/messages/all.hpp"

namespace tarry::sim::protocol {
namespace {

using namespace std::string_literals;

template <typename Request>
Request decode(const std::string& frame) {
  Decoder in{std::string_view{frame}.substr(frame_length_bytes)};
  const RequestHeader header = RequestHeader::decode(in);
  return decode_request<Request>(in, header.version);
}

TEST(Frame, OneTableGivesTheOldEncodingAndTheFlexibleOne) {
  const Heartbeat request{"g", 7, "m"};
  EXPECT_EQ(encode_request(request, 0, "c"), "\0\0\0\x15\0\x0c\0\0\0\0\0\0\0\1c\0\1g\0\0\0\7\0\1m"s);
  EXPECT_EQ(encode_request(request, 4, "c"), "\0\0\0\x16\0\x0c\0\4\0\0\0\0\0\1c\0\2g\0\0\0\7\2m\0\0"s);
}

TEST(Frame, TaggedFieldsAreSkipped) {
  const auto request =
      decode<Heartbeat>("\0\0\0\0\0\x0c\0\4\0\0\0\0\0\1c\2\0\1x\5\2yz\2g\0\0\0\7\2m\0\1\x09\3abc"s);
  EXPECT_EQ(request.group, "g");
  EXPECT_EQ(request.member, "m");
}

TEST(Frame, EveryRequestThatIsCutShortIsRefused) {
  for_each_request([]<typename Request>(const Request& request) {
    const std::string frame = encode_request(request, Request::api.max, "");
    EXPECT_EQ(encode_request(decode<Request>(frame), Request::api.max, ""), frame);
    EXPECT_THROW(decode<Request>(frame.substr(0, frame.size() - 1)), MalformedMessage)
        << name_of(Request::api.key);
  });
}

TEST(Frame, AnArrayCannotClaimMoreElementsThanThereAreBytes) {
  EXPECT_THROW(decode<DeleteGroups>("\0\0\0\0\0\x2a\0\0\0\0\0\0\0\0\x7f\xff\xff\xff"s), MalformedMessage);
}

}  // namespace
}  // namespace tarry::sim::protocol
