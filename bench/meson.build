executable('diff-noise', 'diff_noise.c', simulation, dependencies: builder, build_by_default: false)
