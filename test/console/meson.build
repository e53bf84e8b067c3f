test(
  'console',
  find_program('python3'),
  args: files('test_console.py'),
  env: test_environment,
  timeout: 600,
)
