areas += {'c2c': files(
  'hardware_test.c',
  'layout_test.c',
  'threads.c',
  'timer_test.c',
)}
