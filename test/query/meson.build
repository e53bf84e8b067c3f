# scripts/fuzz links it with libFuzzer. Here it is only kept compiling.
static_library('fuzz_query', 'fuzz_query.c', dependencies: weir_internal)
