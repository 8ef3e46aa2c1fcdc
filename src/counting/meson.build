sources += files(
  'catalog.c',
  'count_plan.c',
  'counting.c',
  'cpu_times.c',
  'meters.c',
  'metrics.c',
  'places.c',
  'sheet.c',
  'waiting.c',
)
