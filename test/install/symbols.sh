#!/usr/bin/env bash
# symbols.txt lists the API. `check LIBRARY...` fails unless the headers declare exactly that, and
# each library exports exactly that. After adding to the API: ninja -C build update-symbols
set -euo pipefail
export LC_ALL=C
here=$(dirname "$0")

exported() {
  local table=--dynamic
  [[ $1 != *.a ]] || table=--extern-only
  nm --defined-only "$table" "$1" | awk 'NF == 3 { print $3 }' | sort
}

declared() {
  cat "$here"/../../include/weir/*.h | grep -v '^#' | tr '\n' ' ' |
    grep -oP 'WEIR_API [^(;]*?\K\w+(?=\()' | sort
}

compare() {
  diff -u --label symbols.txt --label "$1" "$here/symbols.txt" - || {
    echo "A released symbol may never go. If these are new: ninja -C build update-symbols"
    exit 1
  }
}

if [[ $1 == update ]]; then
  exported "$2" >"$here/symbols.txt"
else
  declared | compare include/weir
  for library in "${@:2}"; do
    exported "$library" | compare "$library"
  done
fi
