#include "engine/kafka/client.hpp"

#include <gtest/gtest.h>

namespace tarry::kafka {
namespace {

TEST(ClientTest, TellsALoginOnAClosedConnectionFromOneThatWasRefused) {
  EXPECT_TRUE(is_login_on_closed_connection(
      "GroupCoordinator: SASL PLAIN mechanism handshake failed: Local: Broker transport failure: broker's "
      "supported mechanisms: (n/a) (after 0ms in state DOWN)"));
  EXPECT_FALSE(is_login_on_closed_connection(
      "SASL PLAIN mechanism handshake failed: Broker: Unsupported SASL mechanism: broker's supported "
      "mechanisms: GSSAPI (after 1ms in state AUTH_HANDSHAKE)"));
  EXPECT_FALSE(is_login_on_closed_connection(
      "SASL authentication error: Authentication failed: Invalid username or password (after 302ms in state "
      "AUTH_REQ)"));
}

}  // namespace
}  // namespace tarry::kafka
