library_sources += files(
  'queue.c',
  'sorter.c',
  'stream.c',
  'task.c',
  'window.c',
  'window_spec.c',
)
