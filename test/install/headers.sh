#!/usr/bin/env bash
# Each header under INCLUDE/weir compiles alone and twice over, as C and as C++, and gives C linkage.
set -euo pipefail
include=$1
read -ra redland < <(pkg-config --cflags redland | sed 's/-I/-isystem /g')
strict=(-fsyntax-only -Wall -Wextra -Wpedantic -Werror "-I$include" "${redland[@]}")

for header in "$include"/weir/*.h; do
  name=weir/${header##*/}
  code=$(printf '#include <%s>\n' "$name" "$name")
  cc -std=c99 "${strict[@]}" -xc - <<<"$code"
  c++ -std=c++11 "${strict[@]}" -xc++ - <<<"$code"
  if grep -q WEIR_API "$header" && ! grep -qx WEIR_BEGIN_DECLS "$header"; then
    echo "$name lacks WEIR_BEGIN_DECLS"
    exit 1
  fi
done
