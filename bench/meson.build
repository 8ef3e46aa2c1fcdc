executable('diff-noise', 'diff_noise.c', simulation, dependencies: builder, build_by_default: false)
executable('many-rows', 'many_rows.c', dependencies: builder, build_by_default: false)
executable('threads', 'threads.c',
  c_args: '-fno-omit-frame-pointer',
  dependencies: dependency('threads'),
  build_by_default: false,
)
