#!/usr/bin/env bash
# Takes the checkout's last commit as a user would, outside the checkout: installs it from a git URL
# and from a `meson dist` archive, uses it as a subproject, and runs the colorwave on each.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
url=file://$(git -C "$here" rev-parse --show-toplevel)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'echo "install.sh:$LINENO: failed: $BASH_COMMAND" >&2' ERR
set -E
cd "$work"

quietly() {
  "$@" >"$work/log" 2>&1 || {
    cat "$work/log" >&2
    return 1
  }
}

# The plain build type compiles fastest, and the same way in each folder, so that ccache hits.
install_from() {
  quietly meson setup "$1/build" "$1" --buildtype=plain --prefix="$2" --libdir=lib \
    -Dtests=disabled -Dexamples=disabled
  quietly meson install -C "$1/build"
}

# expect LINE COMMAND...
expect() {
  quietly "${@:2}"
  grep -qF -- "$1" "$work/log" || {
    echo "${*:2} did not print: $1" | cat - "$work/log" >&2
    return 1
  }
}

colorwave='8000 ms: Red 3, Blue 1, Green 1'

# The source's build folder is gone by now, so nothing can lean on it.
use_installed() (
  source=$1 prefix=$2
  export PKG_CONFIG_PATH=$prefix/lib/pkgconfig
  test -s "$prefix/share/man/man1/weir.1"
  test -s "$prefix/share/bash-completion/completions/weir"
  "$here/symbols.sh" check "$prefix/lib/libweir.so.0" "$prefix/lib/libweir.a"
  expect 'soname: [libweir.so.0]' readelf -d "$prefix/lib/libweir.so"
  expect "$(pkg-config --modversion weir)" "$prefix/bin/weir" --version
  expect '1970-01-01T00:00:08.000Z,3' "$prefix/bin/weir" run "$source/queries/count-reds.rq" \
    --stream "$source/examples/colors.ttl" --format csv

  read -ra flags < <(pkg-config --cflags --libs weir redland)
  for example in colorwave fruit fruit_join; do
    cc "$source/examples/$example.c" -o "$example" "${flags[@]}"
  done
  export LD_LIBRARY_PATH=$prefix/lib
  expect "$colorwave" ./colorwave
  expect '3000: mango' ./fruit
  expect '2000: papaya' ./fruit_join
)

# With a function of the same name as one of the library's own. Debian's rasqal.pc names mhash,
# which only a static rasqal needs and its package does not bring.
use_static() (
  source=$1 prefix=$2
  read -ra flags < <(pkg-config --static --cflags --libs "$prefix/lib/pkgconfig/weir.pc" |
    sed 's/-lweir/-l:libweir.a/; s/-lmhash//g')
  echo 'void table_add(void) { __builtin_trap(); }' >clash.c
  cc "$source/examples/colorwave.c" clash.c -o static_colorwave "${flags[@]}"
  expect "$colorwave" ./static_colorwave
)

use_as_subproject() {
  mkdir -p user/subprojects
  cp -r "$1" user/subprojects/weir
  cp "$1/examples/colorwave.c" user
  cat >user/meson.build <<'END'
project('user', 'c')
weir = dependency('weir', fallback: 'weir')
executable('colorwave', 'colorwave.c', dependencies: [weir, dependency('redland')])
END
  quietly meson setup user/build user --buildtype=plain --force-fallback-for=weir
  quietly ninja -C user/build
  expect "$colorwave" user/build/colorwave
  expect 'No tests defined' meson test -C user/build
  test ! -e user/build/subprojects/weir/examples
}

quietly git clone "$url" clone
install_from clone "$work/from-git"
quietly meson dist -C clone/build --no-tests --formats gztar
mkdir archive
tar -xf clone/build/meson-dist/weir-*.tar.gz -C archive --strip-components 1
rm -r clone/build
use_installed clone "$work/from-git"
echo "ok: from a git URL"

install_from archive "$work/from-archive"
rm -r archive/build
use_installed archive "$work/from-archive"
use_static archive "$work/from-archive"
"$here/headers.sh" "$work/from-archive/include"
echo "ok: from a dist archive, shared and static"

use_as_subproject archive
echo "ok: as a subproject"
