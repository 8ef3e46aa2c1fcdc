executable('diff-noise', 'diff_noise.c', simulation, dependencies: builder, build_by_default: false)
executable('many-rows', 'many_rows.c', dependencies: builder, build_by_default: false)
