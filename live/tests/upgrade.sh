#!/usr/bin/env bash
# Replaces two instances of the last release with this build, one at a time, while schedules are pending and a key is
# stuck. It builds that release from the git history first.
set -euo pipefail
# shellcheck source=live/common.sh
source live/common.sh

release=$root/build/release
if [[ ! -x $release/build/bin/tarry ]]; then
  mkdir -p "$release"
  git -C "$root" archive 7008932 | tar -x -C "$release"
  cmake -S "$release" -B "$release/build" -G Ninja -DCMAKE_CXX_COMPILER_LAUNCHER=ccache -DTARRY_TESTS=OFF \
    -DTARRY_RDKAFKA_DIR="$(sed -n 's/^TARRY_RDKAFKA_DIR:[A-Z]*=//p' "$root/build/CMakeCache.txt")" >build.log
  cmake --build "$release/build" --target tarry >build.log
fi

create_topic upgraded-in 4
create_topic upgraded-out 2 max.message.bytes=5000
write_route 'from = "upgraded-in"' 'to = "upgraded-out"' 'schedule = "tarry"'
start_instance() {
  "$1" run route.toml 2>"$2.log" &
  started+=($!)
  eventually grep -q 'took [1-9]' "$2.log"
}
stop_oldest() {
  kill -TERM "${started[0]}"
  wait "${started[0]}" || fail "exit code $? on SIGTERM"
  started=("${started[@]:1}")
}
start_instance "$release/build/bin/tarry" old-1
start_instance "$release/build/bin/tarry" old-2

printf 'stuck:%s\nstuck:behind\n' "$(head -c 15000 /dev/urandom | base64 -w0)" | produce upgraded-in -H tarry-delay=0s
# A hundred are due in each second of the next minute, so some fire during each step.
for second in {1..60}; do
  seq -f "order-$second-%g:$second" 100 | produce upgraded-in -H "tarry-delay=${second}s" -H tarry-id=unpaid
done
seq -f 'order-60-%g:' 50 | produce upgraded-in -H tarry-cancel=unpaid
for instance in 1 2; do
  sleep 5
  stop_oldest
  start_instance "$tarry" "new-$instance"
done
(($(consume upgraded-out %o | wc -l) < 5950)) || fail "no schedule was pending during the upgrade"
eventually has_records upgraded-out 5950

find_stuck() { "$tarry" status route.toml | grep -oP 'stuck \Kupgraded-in/\d+/\d+(?=.*key stuck)' >stuck.log; }
eventually find_stuck
expect_exit 0 'took effect' "$tarry" skip route.toml "$(<stuck.log)" --drop --wait 60s
eventually has_records upgraded-out 5951
stop_oldest
stop_oldest
diff <(consume upgraded-out %k | sort) <(for second in {1..59}; do seq -f "order-$second-%g" 100; done |
  cat - <(seq -f 'order-60-%g' 51 100) <(echo stuck) | sort) || fail "a schedule was lost, or fired twice"
echo "measured: 6000 schedules and 50 cancels, none lost or fired twice"
