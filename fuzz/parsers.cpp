// The parsers of others' bytes, for libFuzzer. Each may refuse its input in its own way, and nothing else.

#include <array>
#include <cstdlib>

#include "engine/config/units.hpp"
#include "engine/core/metadata.hpp"
#include "engine/core/schedule/store_format.hpp"
#include "engine/dialects/dialects.hpp"
#include "sim/cluster/wire/fetch.hpp"
#include "sim/cluster/wire/group.hpp"
#include "sim/cluster/wire/produce.hpp"
#include "sim/cluster/wire/transaction.hpp"

namespace tarry {
namespace {

namespace wire = sim::wire;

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
  attempt<ConfigError>([&] { config::parse_size(input); });
  std::optional<Duration> length;
  attempt<ConfigError>([&] { length = config::parse_duration(input); });
  require(!length || config::parse_duration(config::format_duration(*length)) == length);
}

void headers(std::string_view input) {
  static const std::array all{dialects::dialect_of({.schedule = Schedule::tarry}),
                              dialects::dialect_of({.schedule = Schedule::spring}),
                              dialects::dialect_of({.schedule = Schedule::etf1})};
  for (const char* name :
       {"tarry-due", "tarry-delay", "tarry-cancel", "retry_topic-backoff-timestamp", "scheduler-epoch"}) {
    const core::Record record{
        .timestamp = core::WallTime{}, .key = "k", .value = "v", .headers = {{name, std::string{input}}}};
    for (const core::Dialect& dialect : all) {
      const core::Reading reading = dialect.read(record);
      require(reading.cancels || reading.defect.empty() == (reading.due > Timestamp{}));
      // Whatever is read must be stored under a key that can be read back.
      const core::Rank rank{reading.due};
      require(core::decode_key(core::encode({0, {}, rank}).key.value_or("")) == core::StoreKey{{}, rank});
    }
  }
}

void metadata(std::string_view input) {
  const std::string text = "tarry/1 at=100 " + std::string{input};
  core::encode_metadata(core::decode_checkpoint({100}, text));
}

void store(std::string_view input) {
  attempt<core::StoreError>([&] { core::decode_key("tarry/1 " + std::string{input}); });
  attempt<core::StoreError>([&] { core::decode_entry({}, input, {}); });
  attempt<core::StoreError>([&] {
    const core::Record record = core::decode_record({}, input);
    const Bytes again =
        core::encode(
            {.shelf = 0, .partition = {}, .rank = {}, .record = std::make_shared<const core::Record>(record)})
            .value;
    require(again.value_or("").size() == input.size());
  });
}

void kafka_wire(std::string_view input) {
  const std::string bytes{input};
  const auto request = [&](wire::Api api) { return wire::Request::make(api, bytes); };
  const auto each = [](auto... parses) { (attempt<sim::HarnessError>(parses), ...); };
  each([&] { wire::Request::decode(input); }, [&] { std::ignore = wire::Batch::decode(input).records(0); },
       [&] { wire::Produce::decode(request(wire::Api::produce)); },
       [&] { wire::ProduceReply::decode(bytes); }, [&] { wire::Fetch::decode(request(wire::Api::fetch)); },
       [&] { wire::FetchReply::decode(bytes); },
       [&] { wire::committed_offsets(wire::GroupRequest::decode(request(wire::Api::offset_commit))); },
       [&] { wire::assigned_partitions(bytes); },
       [&] { wire::TransactionRequest::decode(request(wire::Api::txn_offset_commit)); },
       [&] { wire::StableOffsetFetch::decode(request(wire::Api::offset_fetch)); });
}

// Few random inputs get past a batch's header.
void kafka_records(std::string_view input) {
  attempt<sim::HarnessError>([&] {
    wire::Decoder in{input};
    wire::Batch batch{};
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
