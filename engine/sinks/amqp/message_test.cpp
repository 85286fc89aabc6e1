#include "engine/sinks/amqp/message.hpp"

#include <gmock/gmock.h>

#include "engine/sinks/encoding_error.hpp"
#include "engine/testing/sink_driver.hpp"

namespace tarry::sinks::amqp {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

Message build_message(const Record& record, Amqp amqp = {}) {
  return MessageBuilder{{.from = "in", .amqp = std::move(amqp)}}.build(send_of(record));
}

std::vector<std::string> header_names(const Record& record) {
  std::vector<std::string> names;
  for (const Header& header : build_message(record).headers) names.push_back(header.name);
  return names;
}

TEST(AmqpMessageTest, TemplatesAreFilledWithEscapedPartsOfTheRecord) {
  const Record record{.key = "设备\n\xFF{key}", .headers = {{"site", "old"}, {"site", "north"}}};
  const Message message =
      build_message(record, {"x.{header:site}", "{{{topic}}}.{partition}.{key}.{header:absent}"});
  EXPECT_EQ(message.exchange, "x.north");
  EXPECT_EQ(message.routing_key, "{in}.3.设备%0A%FF{key}.");
  EXPECT_EQ(message.id, "in/3/0@0");
}

TEST(AmqpMessageTest, ANameOver255BytesIsRefused) {
  EXPECT_EQ(build_message({.key = std::string(255, 'k')}, {"", "{key}"}).routing_key.size(), 255);
  EXPECT_THAT([] { build_message({.key = std::string(256, 'k')}, {"", "{key}"}); },
              ThrowsMessage<EncodingError>("its routing_key would take 256 bytes, and AMQP allows 255"));
  EXPECT_THAT([] { build_message({.key = std::string(86, '\0')}, {"{key}"}); },
              ThrowsMessage<EncodingError>(HasSubstr("exchange would take 258")));
  EXPECT_THAT([] { build_message({.headers = {{std::string(256, 'h'), ""}}}); },
              ThrowsMessage<EncodingError>(HasSubstr("headers takes 256")));
}

TEST(AmqpMessageTest, ARecordCannotPickTheDefaultExchange) {
  EXPECT_THROW(build_message({}, {"{key}"}), EncodingError);
}

TEST(AmqpMessageTest, HeaderNamesAreMadeUniqueAndReservedNamesAreEscaped) {
  const Record record{
      .key = "k",
      .headers = {
          {"a", "1"}, {"CC", "q"}, {"a", "2"}, {"a#1", "%"}, {"tarry-key", "x"}, {"tarry-source", "x"}}};
  EXPECT_THAT(header_names(record),
              testing::ElementsAre("a#1", "%43C", "a", "a%231", "%74arry-key", "tarry-source#1",
                                   "tarry-source", "tarry-key", "tarry-null-value"));
}

TEST(AmqpMessageTest, NamesWithAReservedPrefixAreEscaped) {
  EXPECT_THAT(header_names({.headers = {{"x-amqp-1.0-properties", ""}, {"x-basic-#", ""}}}),
              testing::IsSupersetOf({"%78-amqp-1.0-properties", "%78-basic-%23"}));
}

TEST(AmqpMessageTest, NoHeaderNameIsEmpty) {
  EXPECT_THAT(header_names({.headers = {{"", "1"}, {"", "2"}}}), testing::IsSupersetOf({"#1", "#2"}));
}

}  // namespace
}  // namespace tarry::sinks::amqp
