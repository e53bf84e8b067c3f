unit_tests += files('test_registry.c', 'test_windows.c')
