library_sources += files(
  'queue.c',
  'stream.c',
  'task.c',
  'window.c',
  'window_spec.c',
)
