transcript = declare_dependency(
  link_with: static_library('transcript', 'transcript.c', dependencies: weir_internal),
  dependencies: weir_internal,
)

# scripts/fuzz links these with libFuzzer. They are compiled here so that they stay in step.
static_library('fuzz_framer', 'fuzz_framer.c', dependencies: transcript)
static_library('fuzz_lines', 'fuzz_lines.c', dependencies: transcript)

test(
  'w3c_syntax',
  find_program('python3'),
  args: [files('w3c_syntax.py'), executable('transcribe', 'transcribe.c', dependencies: transcript)],
  env: test_environment,
  timeout: 300,
)

foreach name : ['test_decoder', 'test_lines', 'test_rdfxml', 'test_turtle']
  program = executable(name, name + '.c', dependencies: [transcript, cmocka])
  test(name, program, env: test_environment, suite: 'unit', timeout: 300)
endforeach
