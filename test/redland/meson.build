unit_tests += files(
  'test_both_operators.c',
  'test_colorwave_memory.c',
  'test_models.c',
  'test_print.c',
  'test_rasqal.c',
)
