sources = []
foreach folder : [
  'base', 'tar', 'perfdata', 'binary', 'binary/arch', 'datatype', 'machine', 'capture', 'counting', 'session', 'stack', 'tally',
  'profile', 'analysis', 'view/format', 'view/text', 'view/tui', 'view/web', 'view/export', 'cli',
]
  subdir(folder)
endforeach

configure_file(
  output: 'version.h',
  configuration: {'PERCH_VERSION': '"@0@"'.format(meson.project_version())},
)

includes = include_directories('.')
core = declare_dependency(
  # Code for a shared library could not inline a function that other files may call.
  link_with: static_library('core', sources, include_directories: includes, dependencies: libraries,
    pic: false),
  include_directories: includes,
  dependencies: libraries,
)
