# install.sh builds Weir three times over, so CI calls it by itself.
symbols = find_program('symbols.sh')
test('symbols', symbols, args: ['check', libweir, libweir_static])
run_target('update-symbols', command: [symbols, 'update', libweir])

test('headers', find_program('headers.sh'), args: meson.project_source_root() / 'include', timeout: 300)
