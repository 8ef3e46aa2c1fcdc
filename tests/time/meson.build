areas += {'time': files(
  'log_test.c',
  'off_cpu_test.c',
  'timeline_test.c',
  'waits_test.c',
)}
