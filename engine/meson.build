library_sources += files(
  'content.c',
  'data.c',
  'engine.c',
  'event.c',
  'memory_cap.c',
  'one_shot.c',
  'query.c',
  'query_facts.c',
  'query_task.c',
  'registry.c',
  'stream.c',
)

subdir('explain')
subdir('loading')
subdir('recovery')
subdir('redland')
