test(
  'examples',
  find_program('test_examples.py'),
  depends: [examples['fruit'], examples['fruit_join'], examples['keyed_count'], examples['pipeline'], examples['sparql_operator']],
  env: test_environment,
  timeout: 300,
)
