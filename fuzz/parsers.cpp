// The parsers of others' bytes, for libFuzzer. Each may refuse its input in its own way, and nothing else.

#include <array>
#include <cstdlib>

#include "engine/base/units.hpp"
#include "engine/formats/commit_metadata.hpp"
#include "engine/formats/schedule_headers.hpp"
#include "engine/formats/store_record.hpp"
#include "sim/protocol/fetch.hpp"
#include "sim/protocol/group.hpp"
#include "sim/protocol/produce.hpp"
#include "sim/protocol/transaction.hpp"

namespace tarry {
namespace {

namespace protocol = sim::protocol;

void require(bool holds) {
  if (!holds) std::abort();
}

template <typename Refusal>
void attempt(auto parse) {
  try {
    parse();
  } catch (const Refusal&) {  // NOLINT(bugprone-empty-catch): to refuse is right.
  }
}

void units(std::string_view input) {
  attempt<ConfigError>([&] { parse_size(input); });
  std::optional<Duration> length;
  attempt<ConfigError>([&] { length = parse_duration(input); });
  require(!length || parse_duration(format_duration(*length)) == length);
}

void headers(std::string_view input) {
  static const std::array all{formats::header_format_of({.schedule = Schedule::tarry}),
                              formats::header_format_of({.schedule = Schedule::spring}),
                              formats::header_format_of({.schedule = Schedule::etf1})};
  for (const char* name :
       {"tarry-due", "tarry-delay", "tarry-cancel", "retry_topic-backoff-timestamp", "scheduler-epoch"}) {
    const Record record{
        .timestamp = WallTime{}, .key = "k", .value = "v", .headers = {{name, std::string{input}}}};
    for (const formats::HeaderFormat& header_format : all) {
      const formats::ScheduleRequest reading = header_format.read(record);
      require(reading.is_cancel || reading.parse_error.empty() == (reading.due > Timestamp{}));
      // Whatever is read must be stored under a key that can be read back.
      const ScheduleKey schedule_key{reading.due};
      require(formats::decode_key(formats::encode({0, {}, schedule_key}).key.value_or("")) ==
              formats::StoreKey{{}, schedule_key});
    }
  }
}

void metadata(std::string_view input) {
  const std::string text = "tarry/1 at=100 " + std::string{input};
  formats::encode_metadata(formats::decode_checkpoint({100}, text));
}

void store(std::string_view input) {
  attempt<formats::StoreError>([&] { formats::decode_key("tarry/1 " + std::string{input}); });
  attempt<formats::StoreError>([&] { formats::decode_entry({}, input, {}); });
  attempt<formats::StoreError>([&] {
    const Record record = formats::decode_record({}, input);
    const Bytes again = formats::encode({.store_partition = 0,
                                         .partition = {},
                                         .key = {},
                                         .record = std::make_shared<const Record>(record)})
                            .value;
    require(again.value_or("").size() == input.size());
  });
}

void kafka_wire(std::string_view input) {
  const std::string bytes{input};
  const auto request = [&](protocol::Api api) { return protocol::Request::make(api, bytes); };
  const auto each = [](auto... parses) { (attempt<sim::HarnessError>(parses), ...); };
  each([&] { protocol::Request::decode(input); },
       [&] { std::ignore = protocol::Batch::decode(input).records(0); },
       [&] { protocol::Produce::decode(request(protocol::Api::produce)); },
       [&] { protocol::ProduceReply::decode(bytes); },
       [&] { protocol::Fetch::decode(request(protocol::Api::fetch)); },
       [&] { protocol::FetchReply::decode(bytes); },
       [&] {
         protocol::committed_offsets(protocol::GroupRequest::decode(request(protocol::Api::offset_commit)));
       },
       [&] { protocol::assigned_partitions(bytes); },
       [&] { protocol::TransactionRequest::decode(request(protocol::Api::txn_offset_commit)); },
       [&] { protocol::StableOffsetFetch::decode(request(protocol::Api::offset_fetch)); });
}

// Few random inputs get past a batch's header.
void kafka_records(std::string_view input) {
  attempt<sim::HarnessError>([&] {
    protocol::Decoder in{input};
    protocol::Batch batch{};
    batch.attributes = in.read<std::uint8_t>();
    batch.count = in.read<std::uint8_t>();
    batch.base_timestamp = in.read<std::int64_t>();
    batch.payload = in.rest();
    std::ignore = batch.records(batch.base_timestamp);
  });
}

}  // namespace
}  // namespace tarry

// The first byte picks the parser.
// NOLINTNEXTLINE(readability-identifier-naming): the name that libFuzzer calls.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  constexpr std::array parsers{tarry::units, tarry::headers,    tarry::metadata,
                               tarry::store, tarry::kafka_wire, tarry::kafka_records};
  if (size > 0) parsers.at(static_cast<unsigned char>(*data) % parsers.size())({data + 1, size - 1});
  return 0;
}
