#!/usr/bin/env bash
# Tarry as others get it: installed, as a .deb, and by FetchContent, with the build folder out of reach.
set -euo pipefail
root=$PWD
work=$(mktemp -d)
finish() {
  [[ ! -d $root/build.away ]] || mv -T "$root/build.away" "$root/build"
  rm -rf "$work"
}
trap finish EXIT
quietly() { "$@" >"$work/log" 2>&1 || { cat "$work/log"; echo "FAILED: $*"; exit 1; }; }

quietly cmake --install build --prefix "$work/installed"
quietly cpack --config build/CPackConfig.cmake -B "$work/package"
git init -q -b main "$work/origin"
git ls-files -z --cached --others --exclude-standard | xargs -0 cp --parents -t "$work/origin"
git -C "$work/origin" add -A
git -C "$work/origin" -c user.name=test -c user.email=test@localhost commit -qm test
tested_version=$(build/bin/tarry --version)
mv -T build build.away
cd "$work"

dpkg-deb --extract package/tarry_*.deb unpacked
dpkg-deb --field package/tarry_*.deb Depends | grep -q libssl
diff <(cd installed && find . -type f | sort) <(cd unpacked/usr && find . -type f | sort | sed 's,^./lib/[a-z0-9_]*-linux-gnu/,./lib/,' | sort)
for prefix in installed unpacked/usr; do
  [[ $("$prefix/bin/tarry" --version 2>&1) == "$tested_version" ]] || { echo "FAILED: $prefix loads another librdkafka"; exit 1; }
  quietly "$prefix/bin/tarry-sim" run "$prefix/share/tarry/scenarios/core/crash.toml"
  quietly "$prefix/bin/tarry" check --offline "$prefix/share/tarry/examples/tarry.toml"
done

examples=$work/installed/share/tarry/examples
configure() { quietly cmake -S "$examples/project" -G Ninja -DCMAKE_CXX_COMPILER_LAUNCHER=ccache -B "$@"; }
build_and_run() {
  quietly cmake --build "$1" --parallel "$(nproc)" --target one-route own-subject
  quietly "$1/own-subject" run "$examples/own-subject.toml"
  # Nothing listens there, so it should still be waiting when it is ended.
  timeout 1 "$1/one-route" 127.0.0.1:1 >log 2>&1 || (($? == 124))
}

configure found -DCMAKE_PREFIX_PATH="$work/installed"
build_and_run found

# The compiler's cache serves only if the compiler has this checkout's flags, and sees the same relative paths. So
# Tarry is compiled in a folder directly inside the clone.
configure fetching -DTARRY_GIT="file://$work/origin" -DFETCHCONTENT_BASE_DIR="$work/fetched"
clone=$work/fetched/tarry-src
echo "set(CMAKE_CXX_COMPILER_LAUNCHER env -C $clone/tarry-build CCACHE_BASEDIR=$clone ccache)" >launcher.cmake
configure fetched/build -DTARRY_GIT="file://$work/origin" -DFETCHCONTENT_SOURCE_DIR_TARRY="$clone" \
  -DFETCHCONTENT_BASE_DIR="$clone" -DCMAKE_PROJECT_Tarry_INCLUDE="$work/launcher.cmake" -DTARRY_WERROR=ON \
  -DCMAKE_CXX_FLAGS='-O2 -g1'
build_and_run fetched/build
echo "install: 4 passed, 0 failed"
