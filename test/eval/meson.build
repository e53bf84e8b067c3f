unit_tests += files('test_operators.c')
