library_sources += files(
  'algebra.c',
  'builtin.c',
  'lexer.c',
  'parse_expression.c',
  'parse_pattern.c',
  'parse_select.c',
  'parse_term.c',
  'parse_triples.c',
  'parse_window.c',
  'parser.c',
  'scope.c',
)
