#!/usr/bin/env bash
# Every libc function that the loaded librdkafka imports is either taken over by the simulator or listed
# here as harmless, so that a new version cannot reach a real clock, thread or socket unnoticed.
set -euo pipefail
simulator=$1

computation='__assert_fail|__ctype_.*_loc|__cxa_finalize|__errno_location|__isinf|__isnan|__isoc99_sscanf|__stack_chk_fail'
computation+='|(__)?v?sn?printf(_chk)?|(__)?str[a-z_]+|mem[a-z]+|[cm]alloc|realloc|free|abort|bsearch|qsort|reg[a-z]+'
computation+='|log2|pow|sqrt|freeaddrinfo|gai_strerror|sig(del|empty|fill)set'
# Only for properties that a scenario cannot set (certificates, plugins, offset files), or for logging.
files='(__)?f?printf(_chk)?|__syslog_chk|openlog|std(err|out)|f(close|dopen|flush|ileno|open|putc|puts|read|seek|sync|tell|truncate|write)'
files+='|open|(open|read|close)dir|(__x)?stat|mkstemp|remove|unlink|dl(open|close|sym|error)|system|getenv|sigaction'
# These leave zeroed memory, which is what our locks start from, or run at once on the calling thread.
set_up='(mtx|cnd|pthread_(mutex|mutexattr|rwlock|cond))_(init|destroy|settype)|call_once|pthread_once'
# Its only reader is rand(), which is not imported.
set_up+='|srand'

library=$(ldd "$simulator" | awk '$1 ~ /^librdkafka/ { print $3 }')
imports=$(nm -D --undefined-only "$library" | awk -F '[ @]+' '/@GLIBC/ { print $3 }' | sort -u)
taken_over=$(nm -D --defined-only "$simulator" | awk -F '[ @]+' '$2 == "T" { print $3 }' | sort -u)
grep -qx poll <<<"$imports" || { echo "cannot read the imports of $library"; exit 1; }

unknown=$(comm -23 <(echo "$imports") <(echo "$taken_over") | grep -Evx "$computation|$files|$set_up" || true)
[[ -z $unknown ]] || { printf '%s imports calls that the runtime does not know:\n%s\n' "$library" "$unknown"; exit 1; }
