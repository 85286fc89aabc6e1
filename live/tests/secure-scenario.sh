#!/usr/bin/env bash
# Runs a live scenario over SASL_SSL. No file of the run may hold the password, even with librdkafka's debug logging on.
set -euo pipefail
# shellcheck source=live/common.sh
source live/common.sh

expect_exit 0 '^1 passed' "$root/build/bin/tarry-sim" run "$root/live/scenarios/sasl-ssl.toml" --live "$secure_broker" --out out
grep -q sasl.password out/*/run.log || fail "the debug lines are missing"
[[ -s out/sasl-ssl-1/precision.png ]] || fail "there is no plot"
if grep -r "$KAFKA_PASSWORD" .; then fail "the password was saved"; fi
