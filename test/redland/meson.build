unit_tests += files('test_print.c')
