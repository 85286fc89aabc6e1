#include "engine/sinks/amqp/message.hpp"

#include <gmock/gmock.h>

#include "engine/sinks/escape.hpp"
#include "engine/testing/sink_driver.hpp"

namespace tarry::sinks::amqp {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;
using testing::ThrowsMessage;

Message composed(Record record, Amqp amqp = {}) {
  return MessageBuilder{{.from = "in", .amqp = std::move(amqp)}}.compose(send_of(std::move(record)));
}

std::vector<std::string> header_names(Record record) {
  std::vector<std::string> names;
  for (const Header& header : composed(std::move(record)).headers) names.push_back(header.name);
  return names;
}

TEST(PublicationTest, TemplatesTakeTheRecordsPartsAsText) {
  const Record record{.key = "设备\n\xFF{key}", .headers = {{"site", "old"}, {"site", "north"}}};
  const Message publication =
      composed(record, {"x.{header:site}", "{{{topic}}}.{partition}.{key}.{header:absent}"});
  EXPECT_EQ(publication.exchange, "x.north");
  EXPECT_EQ(publication.routing_key, "{in}.3.设备%0A%FF{key}.");
  EXPECT_EQ(publication.id, "in/3/0");
}

TEST(PublicationTest, NoShortStringOverflows) {
  EXPECT_EQ(composed({.key = std::string(255, 'k')}, {"", "{key}"}).routing_key.size(), 255);
  EXPECT_THAT([] { composed({.key = std::string(256, 'k')}, {"", "{key}"}); },
              ThrowsMessage<EncodingError>("its routing_key would take 256 bytes, and AMQP allows 255"));
  EXPECT_THAT([] { composed({.key = std::string(86, '\0')}, {"{key}"}); },
              ThrowsMessage<EncodingError>(HasSubstr("exchange would take 258")));
  EXPECT_THAT([] { composed({.headers = {{std::string(256, 'h'), ""}}}); },
              ThrowsMessage<EncodingError>(HasSubstr("headers takes 256")));
}

TEST(PublicationTest, ARecordCannotPickTheDefaultExchange) {
  EXPECT_THROW(composed({}, {"{key}"}), EncodingError);
}

TEST(PublicationTest, HeaderNamesAreUniqueAndNoneRoutesTheMessageOrForgesALabel) {
  const Record record{
      .key = "k",
      .headers = {
          {"a", "1"}, {"CC", "q"}, {"a", "2"}, {"a#1", "%"}, {"tarry-key", "x"}, {"tarry-source", "x"}}};
  EXPECT_THAT(header_names(record),
              testing::ElementsAre("a#1", "%43C", "a", "a%231", "%74arry-key", "tarry-source#1",
                                   "tarry-source", "tarry-key", "tarry-null-value"));
}

TEST(PublicationTest, NoHeaderNameIsEmpty) {
  EXPECT_THAT(header_names({.headers = {{"", "1"}, {"", "2"}}}), testing::IsSupersetOf({"#1", "#2"}));
}

TEST(PublicationTest, OnlyWellFormedTextPassesForText) {
  EXPECT_TRUE(is_utf8("a\0é€😀"s));
  for (const char* bytes : {"\x80", "\xC0\x80", "\xE2\x82", "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xFF"})
    EXPECT_FALSE(is_utf8(bytes)) << url_encoded(bytes);
}

}  // namespace
}  // namespace tarry::sinks::amqp
