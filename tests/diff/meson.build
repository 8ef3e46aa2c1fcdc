# bench/ runs the simulation too.
simulation = files('simulation.c')

areas += {'diff': simulation + files(
  'diff_test.c',
  'lines_test.c',
  'runs_test.c',
)}
