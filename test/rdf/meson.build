unit_tests += files('test_numbers.c', 'test_terms.c')
