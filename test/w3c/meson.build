w3c_runner = executable(
  'test_w3c',
  files('answer.c', 'document.c', 'expected.c', 'test_w3c.c', 'trial.c'),
  dependencies: [
    test_support,
    dependency('raptor2', include_type: 'system'),
    dependency('serd-0', include_type: 'system'),
    dependency('json-c', include_type: 'system'),
  ],
)
test('w3c', w3c_runner, env: test_environment, suite: 'w3c', timeout: 300)
