#!/usr/bin/env bash
# Usage: imports_test.sh TARRY_SIM
#
# Checks that every libc function that librdkafka, librabbitmq or libcurl imports is either replaced by the simulator (see
# libc/interpose.hpp) or listed here as harmless. A new version of a library then cannot reach a real clock, thread or socket
# unnoticed. If this test fails, replace the function that it names in libc/, or add the function to a list below.
set -euo pipefail
simulator=$1

# These do not depend on a clock, a thread or the network.
computation='__assert_fail|__ctype_.*_loc|__cxa_finalize|__errno_location|__isinf|__isnan|__isoc99_sscanf|__stack_chk_fail'
computation+='|(__)?v?sn?printf(_chk)?|(__)?str[a-z_]+|mem[a-z]+|[cm]alloc|realloc|free|abort|bsearch|qsort|reg[a-z]+'
computation+='|log2|pow|sqrt|freeaddrinfo|gai_strerror|sig(del|empty|fill)set'
computation+='|__memcpy_chk|__xpg_[a-z_]+|fnmatch|gmtime_r|inet_(ntop|pton)|stpcpy|__vfprintf_chk'
# These are used only for logging, or for properties that a scenario cannot set (certificates, plugins, offset files).
files='(__)?f?printf(_chk)?|__syslog_chk|openlog|std(err|out)|f(close|dopen|flush|ileno|open|putc|puts|read|seek|sync|tell|truncate|write)'
files+='|open|(open|read|close)dir|(__x)?stat|mkstemp|remove|unlink|dl(open|close|sym|error)|system|getenv|sigaction'
# These either leave zeroed memory, which is an unlocked simulated lock, or run at once on the calling thread.
initialisation='(mtx|cnd|pthread_(mutex|mutexattr|rwlock|cond))_(init|destroy|settype)|call_once|pthread_once'
# srand() affects only rand(), which no library imports.
initialisation+='|srand'

# libcurl uses these only for other protocols, for settings that Tarry does not use, or for host names that are not numeric.
curl_only='accept4|access|dup2|execl|exit|fork|kill|waitpid|(free|get)ifaddrs|if_nametoindex|recvfrom|sendto|select|__fdelt_chk'
curl_only+='|gete?[pu]id|getpwuid_r|gethostname|f(chmod|eof|error|gets|seeko|stat)|__f(xstat|read_chk)|lseek|perror|re(alpath|name)|setvbuf|stdin'

interposed=$(nm -D --defined-only "$simulator" | awk -F '[ @]+' '$2 == "T" { print $3 }' | sort -u)
for name in librdkafka librabbitmq libcurl; do
  library=$(ldd "$simulator" | awk -v name="$name.so" 'index($1, name) == 1 { print $3 }')
  imports=$(nm -D --undefined-only "$library" | awk -F '[ @]+' '/@GLIBC/ { print $3 }' | sort -u)
  grep -qx poll <<<"$imports" || { echo "cannot read the imports of $name"; exit 1; }

  harmless="$computation|$files|$initialisation"
  [[ $name != libcurl ]] || harmless+="|$curl_only"
  unknown=$(comm -23 <(echo "$imports") <(echo "$interposed") | grep -Evx "$harmless" || true)
  [[ -z $unknown ]] || { printf '%s imports calls that the runtime does not know:\n%s\n' "$library" "$unknown"; exit 1; }
done
