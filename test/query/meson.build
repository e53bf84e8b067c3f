unit_tests += files('test_dialects.c', 'test_manual.c', 'test_parser.c', 'test_planner.c')

# scripts/fuzz links it with libFuzzer. Here it is only kept compiling.
static_library('fuzz_query', 'fuzz_query.c', dependencies: weir_internal)

maintenance = executable(
  'test_maintenance',
  files('generator.c', 'test_maintenance.c'),
  dependencies: test_support,
)
test('test_maintenance', maintenance, env: test_environment, suite: 'unit', timeout: 300)
