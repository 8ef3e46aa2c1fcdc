areas += {'archive': files(
  'answers_test.c',
  'cache_test.c',
  'damage_test.c',
  'privacy_test.c',
  'search_dir_test.c',
  '../kernel/toy_kernel.c',
)}
