unit_tests += files('test_windows.c')
