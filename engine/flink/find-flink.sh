#!/bin/sh
# Prints the folder of Flink's jars: that of $FLINK_HOME, or else a copy from conda-forge, which it
# installs in the user's cache the first time.
set -eu

version=2.1.0
if [ -n "${FLINK_HOME:-}" ]; then
    lib=$FLINK_HOME/lib
else
    cache=${XDG_CACHE_HOME:-$HOME/.cache}/weir/flink-$version
    if [ ! -e "$cache/installed" ]; then
        if ! command -v micromamba >/dev/null; then
            echo "Flink is not installed. Set FLINK_HOME to a copy of Flink $version, or put" \
                "micromamba on PATH: its manual, under \"Micromamba Installation\", has the steps." >&2
            exit 1
        fi
        # This package holds the jars, and needs none of its Python dependencies for them.
        rm -rf "$cache"
        micromamba create --quiet --yes --prefix "$cache" --override-channels \
            --channel conda-forge --no-deps "apache-flink-libraries=$version" >&2
        touch "$cache/installed"
    fi
    lib=$(find "$cache" -type d -path '*/pyflink/lib')
fi

if ! ls "$lib"/flink-dist-*.jar >/dev/null 2>&1; then
    echo "$lib holds no flink-dist jar: set FLINK_HOME to a copy of Flink $version." >&2
    exit 1
fi
echo "$lib"
