library_sources += files(
  'batch.c',
  'exact_sum.c',
  'index.c',
  'sorted_bag.c',
)
