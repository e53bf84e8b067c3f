unit_tests += files('test_extreme.c', 'test_operators.c')
