#!/usr/bin/env bash
# A running `tarry` still has a release's metrics, probes and log fields.
set -euo pipefail
# shellcheck source=compatibility/testing.sh
source "$(dirname "${BASH_SOURCE[0]}")/testing.sh"

# get PATH
# Succeeds on the status 200, and leaves the response in the file "response".
get() (
  exec 3<>"/dev/tcp/127.0.0.1/$free_port" || exit
  printf 'GET %s HTTP/1.0\r\n\r\n' "$1" >&3
  cat <&3 >response
  grep -q '^HTTP/1.[01] 200' response
) 2>/dev/null

has_counted_the_record() { get /metrics && grep -qx 'tarry_delivered_total{route="delay-30m"} 1' response; }

start_mock_broker
echo client.id=sample >kafka.properties
tarry run -b "$brokers" --from delay-30m --to orders-expired --delay 30m -X linger.ms=1 -F kafka.properties \
  --metrics "127.0.0.1:$free_port" --log-format json 2>log &
engine=$!
eventually grep -qx 'order-17 unpaid' forwarded
eventually get /healthz
eventually get /readyz
eventually has_counted_the_record

# Each metric's type, and each series with its labels but without its value.
sed -nE '/^# TYPE /p; s/^(tarry_.*) [^ ]+$/\1/p' response | sort >metrics
keeps_every_line interface/metrics.txt metrics

kill -TERM "$engine"
wait "$engine" || fail "tarry did not exit with 0 on SIGTERM: $(<log)"
json-fields <log >log-fields
keeps_every_line interface/log-fields.txt log-fields
