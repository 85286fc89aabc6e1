# shellcheck shell=bash
# extract_examples LANGUAGE REPOSITORY: saves each code block of that language in the README and the manual
# to a file example-PAGE-N.LANGUAGE in the current folder.
extract_examples() {
  awk -v language="$1" '
    /^```/ { page = FILENAME; gsub(/.*\/|\.md$/, "", page); file = $0 == "```" language ? "example-" page "-" ++count[page] "." language : ""; next }
    file { print > file }' "$2/README.md" "$2"/docs/*.md
}
