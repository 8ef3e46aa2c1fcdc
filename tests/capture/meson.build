areas += {'capture': files(
  'capture_test.c',
  'jvm_test.c',
  'event_names_test.c',
  'kept_files_test.c',
  'off_cpu_test.c',
  'parts_test.c',
  'pipe_test.c',
  'record_files_test.c',
  'record_test.c',
  'restriction_test.c',
  'thread_counts_test.c',
  'trial_test.c',
)}
