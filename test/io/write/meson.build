unit_tests += files('test_writer.c')
