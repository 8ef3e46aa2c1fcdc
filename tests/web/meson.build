areas += {'web': files(
  'advice_test.c',
  'navigation_test.c',
  'sharing_test.c',
  'timeline_test.c',
  'transform_test.c',
  'views_test.c',
  'web_test.c',
)}
