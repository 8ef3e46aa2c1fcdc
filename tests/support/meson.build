folders = [
  '-DBUILD_FOLDER="@0@"'.format(meson.project_build_root()),
  '-DSOURCE_FOLDER="@0@"'.format(meson.project_source_root()),
]

fixtures += executable('perch', 'watch.c',
  c_args: folders,
  include_directories: '..',
  override_options: ['b_sanitize=none'],
  build_by_default: false,
)

cmocka = dependency('cmocka', required: false)
if cmocka.found()
  harness = declare_dependency(
    link_with: static_library('harness', 'compiled.c', 'hardware.c', 'kernel.c', 'scheduled.c',
      'screen.c', 'test.c', 'threads.c',
      c_args: folders,
      dependencies: [builder, cmocka],
      build_by_default: false,
    ),
    compile_args: folders,
    dependencies: [builder, cmocka],
  )
endif
