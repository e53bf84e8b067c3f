project(
  'weir',
  'c',
  version: '0.1.0',
  meson_version: '>= 1.0.0',
  default_options: ['c_std=c11', 'warning_level=3', 'buildtype=debugoptimized'],
)

compiler = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DWEIR_VERSION="@0@"'.format(meson.project_version()),
  compiler.get_supported_arguments(
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wmissing-prototypes',
    '-Wformat=2',
    '-Wvla',
  ),
  language: 'c',
)

public_includes = include_directories('include')
internal_includes = include_directories('include', 'lib', '.')

library_sources = []
library_dependencies = []
subdir('lib')
subdir('engine')

# Tests link the objects themselves, since they reach what the library hides.
objects = static_library(
  'weir-objects',
  library_sources,
  dependencies: library_dependencies,
  include_directories: internal_includes,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
weir_internal = declare_dependency(
  link_with: objects,
  dependencies: library_dependencies,
  include_directories: internal_includes,
)

libweir = shared_library('weir', link_whole: objects, dependencies: library_dependencies)
weir_dep = declare_dependency(link_with: libweir, include_directories: public_includes)

subdir('engine/service')
subdir('engine/cli')
subdir('examples')
subdir('bench')
subdir('test')
