areas += {'script': files(
  'dump_test.c',
  'script_test.c',
)}
