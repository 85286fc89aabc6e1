#!/usr/bin/env bash
# Checks the files in this folder as far as that is possible without Grafana, Docker and Kubernetes.
# Usage: deploy/test.sh PROMTOOL TARRY_PROGRAM
set -euo pipefail
promtool=$(realpath "$1") tarry=$(realpath "$2")
cd "$(dirname "${BASH_SOURCE[0]}")"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
fail() { echo "FAILED: $*" >&2 && exit 1; }

"$promtool" check rules prometheus-alerts.yaml >/dev/null
"$promtool" test rules prometheus-alerts-test.yaml >/dev/null

# promtool parses the dashboard's queries if they are written as rules.
python3 -m json.tool grafana-dashboard.json >"$work/dashboard.json"
{
  echo 'groups: [{name: dashboard, rules: ['
  sed -nE 's/[$]__rate_interval/5m/; s/^ *"expr": (".*"),?$/{record: panel, expr: \1},/p' "$work/dashboard.json"
  echo ']}]'
} >"$work/dashboard.yaml"
"$promtool" check rules --lint=none "$work/dashboard.yaml" >"$work/log" 2>&1 || fail "$(<"$work/log")"
grep -Eq 'SUCCESS: [1-9][0-9]+ rules' "$work/log" || fail "the dashboard's queries were not found"

while read -r metric; do
  grep -qF "\"${metric%_bucket}\"" ../engine/program/metrics.cpp || fail "there is no metric $metric"
done < <(grep -ohE 'tarry_[a-z_]+' prometheus-alerts.yaml grafana-dashboard.json)
while read -r alert; do
  grep -qx "### $alert" ../docs/runbook.md || fail "the runbook has nothing on $alert"
done < <(sed -n 's/^ *- alert: //p' prometheus-alerts.yaml)

echo password >"$work/kafka-password"
sed -n "/tarry.toml: |/,/^---/ { s|/run/secrets/tarry/||; s/^    //p }" kubernetes.yaml >"$work/tarry.toml"
POD_NAME=tarry-0 "$tarry" check --offline "$work/tarry.toml" >/dev/null
echo "deploy: 5 passed, 0 failed"
