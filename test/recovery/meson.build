unit_tests += files('test_recovery.c')
