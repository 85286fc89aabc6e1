# shellcheck shell=bash
# extract_examples LANGUAGE REPOSITORY: saves each such block of the README and the manual as example-PAGE-N.LANGUAGE.
extract_examples() {
  awk -v language="$1" '
    /^```/ { page = FILENAME; gsub(/.*\/|\.md$/, "", page); file = $0 == "```" language ? "example-" page "-" ++count[page] "." language : ""; next }
    file { print > file }' "$2/README.md" "$2"/docs/*.md
}
