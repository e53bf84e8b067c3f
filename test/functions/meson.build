unit_tests += files('test_functions.c')
