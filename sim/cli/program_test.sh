#!/usr/bin/env bash
# Tests outside programs as the subject. The second argument is the path of tarry, which serves as one.
# shellcheck disable=SC2016 # The variables in single quotes are for the simulated programs.
set -euo pipefail
# shellcheck source=sim/cli/testing.sh
source sim/cli/testing.sh
mkdir scratch
export TMPDIR=$PWD/scratch
forwarder=("$2" run -b localhost:9092 --from in --to out)
digest() { grep -o '"digest":"[0-9a-f]*"' output; }

# A first scenario runs as it is printed. A seed replays wherever its results go, and whatever the number of jobs.
"$simulator" init -- "${forwarder[@]}" >first.toml
expect 0 '"delivered":200' run first.toml --json --seeds 2 --jobs 1 --out here --no-plots
digests=$(digest)
expect 0 '"delivered":200' run first.toml --json --seeds 2 --jobs 2 --out some/where/else --no-plots
[[ $(digest) == "$digests" && $(digest | sort -u | wc -l) == 2 ]] || fail "the digests do not follow the seeds"
grep -Eq '^ +25\.[0-9]+ +instance 1 .*begins at' here/first-1/run.log || fail "the log lacks the restart's output"
expect 0 '^1 passed' check here/first-1
expect 0 '^Faults drawn: [0-9]+ crash, [0-9]+ freeze\.$' explore --from first.toml --runs 6 --faults crash,freeze
expect 0 '"runs":6,' explore --runs 6 --json -- "${forwarder[@]}"
expect 2 'not a topic name' init --from 'a b' --to c

# Each family of system calls.
printf '%s\n' 'route.from = "in"' 'workload = { topic = "in", records = 1 }' '[expect]' 'checks = ["exit"]' \
  'command = ["sh", "-c", "grep True \"$0\"/data/1/passed"]' >calls.toml
python=(-- /usr/bin/python3 "$repository/sim/runtime/traced/calls_test.py")
expect 0 'tried db.invalid:5432, which the simulation refused' run calls.toml --twice --seeds 2 --out calls --no-plots "${python[@]}"
expect 0 '^1 passed' run calls.toml --out again --no-plots "${python[@]}"
cmp {calls,again}/calls-1/data/1/random || fail "one seed gave different random numbers, ids or addresses"
if cmp -s calls/calls-{1,2}/data/1/random; then fail "two seeds gave the same random numbers"; fi

# A service that filters and fans out, and reads two topics in one group.
cat >service.sh <<'SERVICE'
kcat -b "$TARRY_BROKERS" -G service -X auto.offset.reset=earliest -uq -f '%t %s\n' orders refunds |
  while read -r topic value; do
    [ "${value%% *}" = keep ] || continue
    printf 'first %s\nsecond %s\n' "$value" "$value" | kcat -P -b "$TARRY_BROKERS" -t "$topic-done" -p 0
  done
SERVICE
cat >service.toml <<'SCENARIO'
command = ["sh", "service.sh"]
route = [{ from = "orders", to = "orders-done", group = "service" }, { from = "refunds", to = "refunds-done", group = "service" }]
workload = [{ topic = "orders", records = 4, value = "keep {id}", outputs = 2 },
            { topic = "orders", records = 4, value = "drop {id}", outputs = 0 },
            { topic = "refunds", records = 4, value = "keep {id}", outputs = 2 }]
expect = { checks = ["loss", "duplicate", "commit"], command = ["sh", "-c", 'grep -c "\"payload\":\"second keep" "$0"/topics/refunds-done.jsonl | grep -x 4'] }
SCENARIO
expect 0 '"delivered":8' run service.toml --json
sed 's/outputs = 2/outputs = 3/' service.toml >more.toml && expect 1 'loss x8: .*2 outputs where 3' run more.toml
sed 's/"drop /"keep /' service.toml >kept.toml && expect 1 'duplicate x8: .*2 outputs where 0' run kept.toml
sed 's/grep -x 4/grep -x 4; false/' service.toml >false.toml && expect 1 'custom x1: 4$' run false.toml
sed 's/grep -x 4/grep -x 4; exit 5/' service.toml >broken.toml && expect 3 'exited with code 5' run broken.toml

# A shrunk scenario still finds its program from the folder that it is saved in.
expect 1 'records: 1\)' shrink more.toml --out shrunk/deeper --checks loss
expect 1 'loss x1: .*2 outputs where 3' run shrunk/deeper/more-loss.toml

# What is wrong is said in the user's terms.
scenario plain.toml
consume='kcat -b $TARRY_BROKERS -X auto.offset.reset=earliest -uq'
expect 1 'exited with code 4\. Its last lines' run plain.toml -- sh -c 'printf "no \033[31mlicence\n"; exit 4'
has output 'no ?[31mlicence'
expect 1 '^ +loss x20' run plain.toml --checks loss -- false
expect 1 'tried kafka.invalid:29092' run plain.toml -- kcat -b kafka.invalid:29092 -L -m 9999
has output 'never connected to a broker'
expect 1 'consumes in the group "other"' run plain.toml -- sh -c "$consume -G other in"
expect 1 'asked for the topic "inn"' run plain.toml -- sh -c "$consume -G tarry.in inn"
expect 1 'output to "out" holds no token' run plain.toml -- sh -c 'echo text | kcat -P -b $TARRY_BROKERS -t out; sleep 9999'
expect 1 'uses TLS' run plain.toml -- sh -c "$consume -X security.protocol=ssl -L"
expect 1 'logs in with SASL' run plain.toml -- sh -c \
  "$consume -X security.protocol=sasl_plaintext -X sasl.mechanism=PLAIN -X sasl.username=a -X sasl.password=b -L"
expect 2 'no program "java -jar" in PATH; give each argument' run plain.toml -- 'java -jar'
expect 3 'system call 425000, which the simulator does not support, at .*libc' run plain.toml -- /usr/bin/python3 -c 'import ctypes; ctypes.CDLL(None).syscall(425000)'
expect 3 'spins' run plain.toml -- /usr/bin/python3 -c $'import time\nwhile True: time.time()'

# No child and no folder outlives its run, even if the simulator is killed.
"$simulator" run plain.toml -- sh -c "sleep 9999 & while :; do :; done # $work" >output 2>&1 &
until pgrep -f "^sh -c sleep.*$work" >/dev/null; do sleep 0.05; done
[[ $(find scratch -mindepth 1 -maxdepth 1 | wc -l) == 1 ]] || fail "earlier runs left their folders"
kill -KILL $!
for _ in {1..100}; do pgrep -f "^sh -c sleep.*$work" >/dev/null || exit 0; sleep 0.1; done
fail "a program outlived the simulator"
