areas += {'memory': files(
  'address_test.c',
  'mem_record_test.c',
  'mem_report_test.c',
  'timer_test.c',
)}
