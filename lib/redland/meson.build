library_sources += files(
  '../query/print.c',
  '../query/print_expression.c',
  '../query/print_pattern.c',
  '../query/print_term.c',
  'rasqal_r2r.c',
)
