areas += {'advise': files(
  'advise_test.c',
  'constraint_test.c',
  'language_test.c',
  'programs.c',
  'property_test.c',
  'use_test.c',
)}
