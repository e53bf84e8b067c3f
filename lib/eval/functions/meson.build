library_sources += files(
  'arithmetic.c',
  'compare.c',
  'function.c',
)
