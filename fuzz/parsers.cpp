// The libFuzzer target for the parsers that read untrusted bytes. A parser may reject its input with its own
// type of exception. Any other exception, a crash, or a value that does not survive a round trip is a
// finding.

#include <array>
#include <cstdlib>

#include "engine/base/units.hpp"
#include "engine/formats/commit_metadata.hpp"
#include "engine/formats/schedule_headers.hpp"
#include "engine/formats/store_record.hpp"
#include "sim/protocol/batch.hpp"
#include "sim/protocol/frame.hpp"
#include "sim/protocol/messages/all.hpp"

namespace tarry {
namespace {

namespace protocol = sim::protocol;

void require(bool condition) {
  if (!condition) std::abort();
}

/// Calls `parse`, and ignores the exception by which that parser rejects bad input.
template <typename ParseError>
void try_parse(auto parse) {
  try {
    parse();
  } catch (const ParseError&) {  // NOLINT(bugprone-empty-catch): rejecting the input is correct.
  }
}

void fuzz_units(std::string_view input) {
  try_parse<ConfigError>([&] { parse_size(input); });
  std::optional<Duration> length;
  try_parse<ConfigError>([&] { length = parse_duration(input); });
  require(!length || parse_duration(format_duration(*length)) == length);
}

void fuzz_schedule_headers(std::string_view input) {
  static const std::array all{formats::header_format_of({.schedule = Schedule::tarry}),
                              formats::header_format_of({.schedule = Schedule::spring}),
                              formats::header_format_of({.schedule = Schedule::etf1})};
  for (const char* name :
       {"tarry-due", "tarry-delay", "tarry-cancel", "retry_topic-backoff-timestamp", "scheduler-epoch"}) {
    const Record record{
        .timestamp = WallTime{}, .key = "k", .value = "v", .headers = {{name, std::string{input}}}};
    for (const formats::HeaderFormat& header_format : all) {
      const formats::ScheduleRequest request = header_format.read(record);
      require(request.is_cancel || request.parse_error.empty() == (request.due > Timestamp{}));
      // Any due time that is accepted must survive a round trip through a store key.
      const ScheduleKey schedule_key{request.due};
      require(
          formats::decode_store_key(formats::encode_store_record({0, {}, schedule_key}).key.value_or("")) ==
          formats::StoreKey{{}, schedule_key});
    }
  }
}

void fuzz_commit_metadata(std::string_view input) {
  const std::string text = "tarry/1 at=100 " + std::string{input};
  formats::encode_metadata(formats::decode_checkpoint({100}, text));
}

void fuzz_store_records(std::string_view input) {
  try_parse<formats::StoreError>([&] { formats::decode_store_key("tarry/1 " + std::string{input}); });
  try_parse<formats::StoreError>([&] { formats::decode_store_entry({}, input, {}); });
  try_parse<formats::StoreError>([&] {
    const Record record = formats::decode_store_record({}, input);
    const Bytes again = formats::encode_store_record(
                            {.store_partition = 0, .partition = {}, .key = {}, .record = pack(record)})
                            .value;
    require(again.value_or("").size() == input.size());
  });
}

/// What was decoded must survive being encoded and decoded again.
template <typename Request>
void fuzz_kafka_request(protocol::Decoder in, protocol::Version version) {
  const std::string frame =
      protocol::encode_request(protocol::decode_request<Request>(in, version), version, "");
  protocol::Decoder again{std::string_view{frame}.substr(protocol::frame_length_bytes)};
  protocol::RequestHeader::decode(again);
  require(protocol::encode_request(protocol::decode_request<Request>(again, version), version, "") == frame);
}

/// The first two bytes choose the kind of request and its version.
void fuzz_kafka_protocol(std::string_view input) {
  try_parse<protocol::MalformedMessage>([&] { std::ignore = protocol::Batch::decode(input).records(); });
  protocol::decode_embedded<protocol::Subscription>({std::string{input}});
  try_parse<protocol::MalformedMessage>([&] {
    protocol::Decoder in{input};
    std::size_t kind = in.read<std::uint8_t>() % std::tuple_size_v<protocol::AllRequests>;
    const auto choice = in.read<std::uint8_t>();
    protocol::for_each_request([&]<typename Request>(const Request& /*any*/) {
      constexpr protocol::Api api = Request::api;
      if (kind-- == 0)
        fuzz_kafka_request<Request>(
            in, static_cast<protocol::Version>(api.min + (choice % (api.max - api.min + 1))));
    });
  });
}

/// Fuzzes the records inside a batch directly, because few random inputs get past a batch's header.
void fuzz_kafka_records(std::string_view input) {
  try_parse<protocol::MalformedMessage>([&] {
    protocol::Decoder in{input};
    protocol::Batch batch{};
    batch.attributes = in.read<std::uint8_t>();
    batch.count = in.read<std::uint8_t>();
    batch.base_offset = batch.base_timestamp = in.read<std::int64_t>();
    batch.payload = in.rest();
    std::ignore = batch.records();
  });
}

}  // namespace
}  // namespace tarry

// The first byte of the input chooses the parser.
// NOLINTNEXTLINE(readability-identifier-naming): the name that libFuzzer calls.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  constexpr std::array parsers{tarry::fuzz_units,           tarry::fuzz_schedule_headers,
                               tarry::fuzz_commit_metadata, tarry::fuzz_store_records,
                               tarry::fuzz_kafka_protocol,  tarry::fuzz_kafka_records};
  if (size > 0) parsers.at(static_cast<unsigned char>(*data) % parsers.size())({data + 1, size - 1});
  return 0;
}
