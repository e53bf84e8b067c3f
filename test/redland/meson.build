unit_tests += files('test_both_operators.c', 'test_print.c')
