#!/usr/bin/env bash
# Tests an HTTP target on nginx over TLS. The server's certificate is verified, each key stays in order, connections are
# reused, and a refused record is dead-lettered.
set -euo pipefail
# shellcheck source=live/common.sh
source live/common.sh

create_topic posted 3
create_topic posted-dead 1
cat >tarry.toml <<EOF
[kafka]
bootstrap.servers = "$brokers"

[[route]]
from = "posted"
to = "https://\${WEB_HOST:-127.0.0.1}:$("$receivers" port https)/records"
partitioner = "crc32"
concurrency = 4
dead_letter = "posted-dead"
http.headers.Authorization = "Bearer \${WEB_TOKEN:-a-secret-token}"
tls = { ca = "$certificates/\${TRUSTED:-server}.pem", certificate = "$certificates/client.pem", key = "$certificates/client.key" }
EOF

accepted() { grep '^posted/' "$certificates/accepted.log" || true; }
{
  echo 422:refused
  seq 2000 | awk '{ print "k" $1 % 20 ":" $1 }'
} | kcat -P -b "$brokers" -t posted -K: -H 'trace=a b' -X enable.idempotence=true

for setting in TRUSTED=authority WEB_HOST=localhost; do
  start_tarry_with_env $setting tarry.toml
  eventually has_logged 'tried again.*SSL.*certificate'
  stop_tarry
done
[[ -z $(accepted) ]] || fail "a record went to an endpoint that was not verified"

start_tarry tarry.toml
has_all() { (($(accepted | wc -l) >= 2000)); }
eventually has_all
eventually has_records posted-dead 1
stop_tarry
consume posted '%t/%p/%o@%T|%k|trace=a%%20b|Bearer a-secret-token|%s' | grep -v refused | sort >source.txt
accepted | cut -d '|' -f 1-5 | sort | cmp - source.txt || fail "what was accepted is not the source, once"
accepted | awk -F '|' '{ if ($5 < last[$2]) exit 1; last[$2] = $5 }' || fail "a key is out of order"
(($(accepted | cut -d '|' -f 6 | sort -u | wc -l) <= 20)) || fail "connections were not kept"
consume posted-dead %h | grep -aq 'HTTP 422' || fail "the dead letter lacks its reason"
if grep a-secret-token tarry.log; then fail "a token was logged"; fi
