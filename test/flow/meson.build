unit_tests += files('test_sorter.c')
