library_sources += files(
  'decoder.c',
  'framer.c',
  'grammar.c',
  'lines.c',
  'quad_list.c',
  'rdfxml.c',
  'scan.c',
  'syntax.c',
  'terminals.c',
  'tokens.c',
  'triples.c',
)
library_dependencies += [dependency('serd-0'), dependency('raptor2'), dependency('zlib')]
