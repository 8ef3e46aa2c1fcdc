areas += {'c2c': files(
  'advice_test.c',
  'hardware_test.c',
  'layout_test.c',
  'timer_test.c',
)}
