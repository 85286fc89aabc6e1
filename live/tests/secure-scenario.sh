#!/usr/bin/env bash
# A live scenario over SASL_SSL, whose files hold no secret, even with librdkafka's debug lines.
set -euo pipefail
# shellcheck source=live/common.sh
source live/common.sh

expect 0 '^1 passed' "$root/build/bin/tarry-sim" run "$root/live/scenarios/sasl-ssl.toml" --live "$secure_broker" --out out
grep -q sasl.password out/*/run.log || fail "the debug lines are missing"
[[ -s out/sasl-ssl-1/precision.png ]] || fail "there is no plot"
if grep -r "$KAFKA_PASSWORD" .; then fail "the password was saved"; fi
