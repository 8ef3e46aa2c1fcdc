sources += files(
  'coverage.c',
  'dwarf_work.c',
  'inlining.c',
  'location_lines.c',
  'naming.c',
  'notices.c',
  'profile.c',
  'string_samples.c',
  'typing.c',
  'typing_runs.c',
)
