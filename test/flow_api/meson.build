unit_tests += files(
  'test_pipeline.c',
  'test_task_graphs.c',
  'test_task_windows.c',
  'test_threads.c',
)
