library_sources += files(
  'rasqal_r2r.c',
)
