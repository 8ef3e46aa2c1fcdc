# The scripts share one scope, in this order.
page_files = files(
  'page/shell.html',
  'page/theme.css',
  'page/layout.css',
  'page/views.css',
  'page/data.js',
  'page/elements.js',
  'page/numbers.js',
  'page/place.js',
  'page/grid.js',
  'page/table.js',
  'page/calls.js',
  'page/flame_colors.js',
  'page/flame_canvas.js',
  'page/flame.js',
  'page/code.js',
  'page/heat_map.js',
  'page/types.js',
  'page/notes.js',
  'page/main.js',
)

sources += files(
  'code_data.c',
  'diff_data.c',
  'document.c',
  'flame_data.c',
  'report_data.c',
  'table_data.c',
  'type_data.c',
)
sources += custom_target(
  input: page_files,
  output: 'web_shell.c',
  command: [find_program('embed'), '@INPUT@'],
  capture: true,
)
