areas += {'datatype': files(
  'arm64_test.c',
  'data_type_test.c',
  'shortcut_test.c',
  'skid_test.c',
  'type_tracking_test.c',
  'variable_test.c',
)}
