subdir('rows')
subdir('functions')
subdir('plan')
subdir('operators')

library_sources += files(
  'expression.c',
  'feeds.c',
  'incremental.c',
  'report.c',
  'results.c',
  'runtime.c',
  'static_view.c',
)
