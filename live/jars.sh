#!/usr/bin/env bash
# jars.sh POM FOLDER: fetches the pom's dependencies into the folder with Maven. Does nothing if the folder was already
# filled from an identical pom.
set -euo pipefail
cmp -s "$1" "$2/fetched.xml" && exit
echo "==> Fetching what $1 names with Maven" >&2
rm -rf "$2"
mvn -q -B -f "$1" org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies -DoutputDirectory="$(realpath -m "$2")" \
  -DincludeScope=runtime -DexcludeArtifactIds=log4j-slf4j-impl >&2
cp "$1" "$2/fetched.xml"
