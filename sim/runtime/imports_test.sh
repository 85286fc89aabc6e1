#!/usr/bin/env bash
# Every libc function that the loaded librdkafka, librabbitmq or libcurl imports is either taken over by the simulator or listed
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

# libcurl's, for other protocols, other settings, or names that are not numeric.
other_uses='accept4|access|dup2|execl|exit|fork|kill|waitpid|(free|get)ifaddrs|if_nametoindex|recvfrom|sendto|select|__fdelt_chk'
other_uses+='|gete?[pu]id|getpwuid_r|gethostname|f(chmod|eof|error|gets|seeko|stat)|__f(xstat|read_chk)|lseek|perror|re(alpath|name)|setvbuf|stdin'
computation+='|__memcpy_chk|__xpg_[a-z_]+|fnmatch|gmtime_r|inet_(ntop|pton)|stpcpy|__vfprintf_chk'

taken_over=$(nm -D --defined-only "$simulator" | awk -F '[ @]+' '$2 == "T" { print $3 }' | sort -u)
for name in librdkafka librabbitmq libcurl; do
  library=$(ldd "$simulator" | awk -v name="$name.so" 'index($1, name) == 1 { print $3 }')
  imports=$(nm -D --undefined-only "$library" | awk -F '[ @]+' '/@GLIBC/ { print $3 }' | sort -u)
  grep -qx poll <<<"$imports" || { echo "cannot read the imports of $name"; exit 1; }

  harmless="$computation|$files|$set_up"
  [[ $name != libcurl ]] || harmless+="|$other_uses"
  unknown=$(comm -23 <(echo "$imports") <(echo "$taken_over") | grep -Evx "$harmless" || true)
  [[ -z $unknown ]] || { printf '%s imports calls that the runtime does not know:\n%s\n' "$library" "$unknown"; exit 1; }
done
