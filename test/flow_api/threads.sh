#!/usr/bin/env bash
# Runs two engines on two threads, and four workers on one store, under ThreadSanitizer.
set -euo pipefail
cd "$(dirname "$0")/../.."

build="build-threads"
[[ -f $build/build.ninja ]] || meson setup "$build" -Db_sanitize=thread -Doptimization=0 >/dev/null
ninja --quiet -C "$build" test/test_threads examples/keyed_count

export TSAN_OPTIONS=halt_on_error=1
"$build/test/test_threads"

rm -f "$build"/counts.db*
for _ in {1..50}; do cat examples/tokens.csv; done >"$build/tokens.csv"
counted=$("$build/examples/keyed_count" "$build/counts.db" "$build/tokens.csv" u1)
diff - <(echo "$counted") <<<'u1: 200 records, longest 310'
