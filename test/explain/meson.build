unit_tests += files('test_explain.c', 'test_split.c', 'test_split_runs.c')
