#include "engine/formats/command_record.hpp"

#include <gtest/gtest.h>

#include "engine/base/hash.hpp"

namespace tarry::formats {
namespace {

using namespace std::chrono_literals;

TEST(CommandRecord, HasAFixedFormat) {
  const RouteCommand fire{RouteCommand::Kind::fire, PartitionId{3}, {Timestamp{90ms}, {17}, no_timestamp}};
  EXPECT_EQ(encode_command(fire), "tarry/1 fire 3 17 -1 90");
  EXPECT_EQ(decode_command("tarry/1 fire 3 17 -1 90"), fire);
  EXPECT_EQ(encode_command({RouteCommand::Kind::resume}), "tarry/1 resume");
  EXPECT_EQ(decode_command("tarry/1 resume"), RouteCommand{RouteCommand::Kind::resume});
}

TEST(CommandRecord, AnyOtherTextIsNoCommand) {
  for (const char* text : {"", "pause", "tarry/2 pause", "tarry/1 pause 1", "tarry/1 skip",
                           "tarry/1 skip 1 2 3 x", "tarry/1 stop"})
    EXPECT_EQ(decode_command(text), std::nullopt) << text;
}

TEST(CommandTopic, IsAValidNameThatNoOtherGroupShares) {
  EXPECT_EQ(command_topic_of({.group = "tarry.orders"}), "tarry.orders.commands");
  EXPECT_EQ(command_topic_of({.group = "a b"}), "a_b-" + std::to_string(hash_of("a b")) + ".commands");
  EXPECT_NE(command_topic_of({.group = "a b"}), command_topic_of({.group = "a/b"}));
  EXPECT_LE(command_topic_of({.group = std::string(255, 'g')}).size(), 249);
}

}  // namespace
}  // namespace tarry::formats
