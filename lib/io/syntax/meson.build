library_sources += files(
  'decoder.c',
  'framer.c',
  'framer_faults.c',
  'framer_units.c',
  'grammar.c',
  'lines.c',
  'nquad.c',
  'prefixes.c',
  'quad_list.c',
  'rdfxml.c',
  'scan.c',
  'syntax.c',
  'terminals.c',
  'tokens.c',
  'triples.c',
  'xml_guard.c',
)
library_dependencies += [
  dependency('libxml-2.0', include_type: 'system'),
  dependency('raptor2'),
  dependency('serd-0'),
  dependency('zlib'),
]
