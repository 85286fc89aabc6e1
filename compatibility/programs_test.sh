#!/usr/bin/env bash
# The programs written for a release, compiled against today's library, still do their work.
set -euo pipefail
# shellcheck source=compatibility/testing.sh
source "$(dirname "${BASH_SOURCE[0]}")/testing.sh"

exits_with 0 own-subject run "$samples/examples/own-subject.toml"

# This program checks each library call itself. It also prints the records that its handler gets, which shows
# that the traffic capture was read whole.
library run "$samples/library/library.toml" 2>handled || fail "the library program failed: $(<handled)"
keeps_every_line library/handled.txt handled

start_mock_broker
one-route "$brokers" &
eventually grep -qx 'order-17 unpaid' forwarded
