alias_target('demo-programs',
  perch,
  executable('primes', 'primes.c',
    c_args: '-fno-omit-frame-pointer',
    override_options: ['optimization=0', 'b_sanitize=none'],
    build_by_default: false,
  ),
  executable('make-hybrid', 'make_hybrid.c', dependencies: builder, build_by_default: false),
)
